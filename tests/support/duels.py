"""Seeded matches between two bots, played straight on a game's rules."""

from collections import Counter

from gamed.core.chance import generator
from gamed.core.steps import complete
from gamed.games.gomoku.random_openings import random_opening
from tests.support.sparring import OPPONENTS, random_glisser


def bot(game, name, run=complete):
    """A level of the house bot, whose steps `run` takes, or an opponent from `sparring`."""
    if name in OPPONENTS[game.name]:
        return OPPONENTS[game.name][name]
    return lambda rules, seat, rng: run(game.house_levels[name](rules, seat, rng))


def open_at_random(game, rules, settings, rng):
    """Play the first few moves of Gomoku or Glisser."""
    if game.name == "gomoku":
        rules.place_opening(random_opening(settings, rng).split())
    else:
        for _ in range(4):
            rules.play({rules.mover: random_glisser(rules, rules.mover, rng)})


def play(game, bots, seed, opening=False, **keys):
    """Play a match with a seat for each bot, check every move, and return the last position."""
    settings = game.settings.model_validate(keys)
    rules = game.rules(settings, [None] * len(bots), generator(seed, "chance").randrange)
    if opening:
        open_at_random(game, rules, settings, generator(seed, "opening"))
    rngs = [generator(seed, f"house {seat}") for seat in range(len(bots))]
    while not rules.over:
        moves = {seat: bots[seat](rules, seat, rngs[seat]) for seat in rules.movers()}
        for seat, move in moves.items():
            assert rules.check(seat, move) is None
        rules.play(moves)
    return rules


def duel(game, one, other, seeds, **options):
    """Count the matches that `one` has won, drawn and lost. The seats swap with each seed."""
    results = Counter()
    for seed in seeds:
        seat = seed % 2
        standings = play(game, [other, one] if seat else [one, other], seed, **options).standings()
        lead = standings[1 - seat].rank - standings[seat].rank
        results["won" if lead > 0 else "lost" if lead < 0 else "drawn"] += 1
    return results
