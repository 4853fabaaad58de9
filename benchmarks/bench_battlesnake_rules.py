"""Replays matches of the official CLI, whose path is in BATTLESNAKE_PEER, through gamed's rules.

Every ruleset is played on every map, MATCHES times. The two engines draw their luck differently,
so whatever the CLI drew is checked to be something that gamed could draw, and is then taken over.
"""

import copy
import os
from collections import Counter
from collections.abc import Iterable
from itertools import product
from random import Random

from benchmarks import battlesnake_peer
from benchmarks.battlesnake_peer import PeerMatch
from benchmarks.harness import peer, report
from gamed.games.battlesnake.maps.catalogue import MAPS
from gamed.games.battlesnake.rules import START_LENGTH, Battlesnake, start
from gamed.games.battlesnake.rulesets import RULESETS
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.snakes.grid import Cell
from gamed.util.json_types import JsonObject

MATCHES = int(os.environ.get("MATCHES", "25"))

_SIZES = [(11, 11), (11, 11), (7, 7), (19, 19), (9, 6)]
_MOST_DRAWS = 5000
_STARTS_SAMPLED = 300
_FLAGS = {
    "width": "width",
    "height": "height",
    "ruleset": "gametype",
    "map": "map",
    "hazard_damage": "hazardDamagePerTurn",
    "shrink_every": "shrinkEveryNTurns",
    "minimum_food": "minimumFood",
    "food_spawn_chance": "foodSpawnChance",
}


class Difference(Exception):
    """The engines disagree. The text says on what."""


def _expect(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise Difference(f"{what}: gamed has {ours}, and the CLI has {theirs}")


def _cells(rules: Battlesnake, points: Iterable[JsonObject]) -> list[Cell]:
    return [rules.grid.cell_from_api(**point) for point in points]


def _hazards(rules: Battlesnake, board: JsonObject) -> dict[Cell, int]:
    """In snail mode the CLI keeps its notes as hazards above the board. Those are left out."""
    on_board = (point for point in board["hazards"] if point["y"] < board["height"])
    return dict(Counter(_cells(rules, on_board)))


def _seat(snake: JsonObject) -> int:
    return int(snake["name"].removeprefix("snake-"))


def _start_like(settings: BattlesnakeSettings, board: JsonObject) -> Battlesnake:
    """Check the CLI's start position against a sample of gamed's, and copy it."""
    snakes = sorted(board["snakes"], key=_seat)
    chance = Random(0).randrange
    samples = [start(settings, snakes, chance) for _ in range(_STARTS_SAMPLED)]
    first = samples[0]
    bodies, food = [_cells(first, snake["body"]) for snake in snakes], _cells(first, board["food"])
    rules = Battlesnake(settings, bodies, food, chance)
    rules.hazards = _hazards(rules, board)
    _expect(
        "the first hazards are possible", any(s.hazards == rules.hazards for s in samples), True
    )
    _expect("the lengths", {START_LENGTH}, set(map(len, bodies)))
    if len(snakes) <= 8 and (settings.width == settings.height or settings.game_map.sizes):
        starts = {snake.body[0] for sample in samples for snake in sample.snakes}
        _expect("other starts", set(), {body[0] for body in bodies} - starts)
        _expect("other food", set(), set(food).difference(*(sample.food for sample in samples)))
        _expect("the count of food is possible", any(len(s.food) == len(food) for s in samples), 1)
    rules.minimum_food = rules.spawn_chance = 0  # New food is taken from the CLI.
    return rules


def _play_like(rules: Battlesnake, moves: dict[int, str], board: JsonObject | None) -> Battlesnake:
    """Play a turn. If it may draw hazards, try again until they are the CLI's."""
    every = rules.shrink_every
    if not board or (rules.turn % every and (rules.turn + 1) % every):
        rules.play(moves)
        return rules
    hazards = _hazards(rules, board)
    for _ in range(_MOST_DRAWS):
        shared = (rules.grid, rules.map, rules.chance)
        attempt = copy.deepcopy(rules, {id(part): part for part in shared})
        attempt.play(moves)
        if attempt.hazards == hazards:
            break
    return attempt


def _take_food(rules: Battlesnake, settings: BattlesnakeSettings, board: JsonObject) -> None:
    """Check that the same food was eaten, and that gamed could have added the CLI's new food."""
    food = _cells(rules, board["food"])
    _expect("food that is gone", set(), set(rules.food) - set(food))
    if new := set(food) - set(rules.food):
        most = max(1, settings.minimum_food - len(rules.food))
        _expect("the new food is few enough", True, len(new) <= most)
        filled = copy.copy(rules)
        filled.food, filled.safe_area = dict(rules.food), copy.copy(rules.safe_area)
        filled.minimum_food, filled.spawn_chance = rules.grid.area, 100
        for _ in range(20):  # The maze adds only one food at a time.
            if new - set(filled.food):
                filled.map.after_turn(filled)
        _expect("food where gamed puts none", set(), new - set(filled.food))
    rules.food = dict.fromkeys(food)


def _compare_living(rules: Battlesnake, snakes: list[JsonObject]) -> None:
    ours = {seat: (list(snake.body), snake.health) for seat, snake in rules.living.items()}
    theirs = {_seat(snake): (_cells(rules, snake["body"]), snake["health"]) for snake in snakes}
    _expect("the living snakes", ours, theirs)


def _compare_dead(rules: Battlesnake, match: PeerMatch) -> None:
    for name, theirs in match.last_seen.items():
        ours = rules.snakes[_seat(theirs)]
        if ours.cause:
            _expect("where it died", ours.body[0], *_cells(rules, [theirs["head"]]))
        if match.causes:
            _expect("the cause of death", ours.cause, match.causes.get(name))


def _replay(settings: BattlesnakeSettings, match: PeerMatch) -> Battlesnake:
    rules = _start_like(settings, match.boards[0])
    # The CLI counts one more turn, in which it finds that the match is over and moves nobody.
    turns = max(match.boards) - 1
    for turn in range(turns):
        try:
            _expect("the match is over", rules.over, False)
            moves = {_seat({"name": name}): move for name, move in match.moves[turn].items()}
            board = match.boards.get(turn + 1)  # It is missing if no snake was left to ask.
            rules = _play_like(rules, moves, board)
            _compare_living(rules, board["snakes"] if board else [])
            if board:
                _expect("the hazards", dict(rules.hazards), _hazards(rules, board))
                _take_food(rules, settings, board)
        except Difference as difference:
            raise Difference(f"turn {turn}: {difference}") from None
    _expect("the match is over", rules.over, True)
    _compare_dead(rules, match)
    return rules


def _vary(ruleset: str, map_name: str, rng: Random) -> tuple[BattlesnakeSettings, int]:
    """Draw the other settings, and the number of snakes."""
    width, height = rng.choice(MAPS[map_name].sizes or _SIZES)
    settings = BattlesnakeSettings(
        ruleset=ruleset,
        map=map_name,
        width=width,
        height=height,
        hazard_damage=rng.choice([14, 14, 3, 100, 0, -9]),
        shrink_every=rng.choice([25, 7, 3]),
        minimum_food=rng.choice([1, 1, 0, 4]),
        food_spawn_chance=rng.choice([15, 15, 0, 50]),
    )
    return settings, min(settings.capacity(), rng.choice([1, 2, 2, 4, 4, 6, 8, 13]))


def run() -> None:
    path = peer("BATTLESNAKE_PEER")
    if not path:
        return
    turns, deaths, differences = Counter[str](), Counter[str](), 0
    with battlesnake_peer.running(path) as cli:
        for ruleset, map_name, seed in product(RULESETS, MAPS, range(1, MATCHES + 1)):
            settings, snakes = _vary(ruleset, map_name, Random(f"{ruleset} {map_name} {seed}"))
            flags = [f"--{flag}={getattr(settings, key)}" for key, flag in _FLAGS.items()]
            if map_name != "snail_mode":  # The CLI crashes when it draws that map.
                flags.append("--viewmap")
            try:
                rules = _replay(settings, cli.play(snakes, seed, flags))
            except Difference as difference:
                differences += 1
                print(f"  {snakes} snakes, --seed={seed} {' '.join(flags)}\n    {difference}")
            else:
                turns[ruleset] += rules.turn
                deaths.update(snake.cause for snake in rules.snakes if snake.cause)
    for ruleset, count in turns.items():
        report(f"Battlesnake, {ruleset} on {len(MAPS)} maps", f"{count:,} turns agree")
    for cause, count in deaths.most_common():
        report(f"Deaths by {cause}", f"{count:,}")
    matches = len(RULESETS) * len(MAPS) * MATCHES
    report(f"Of {matches:,} matches, with {turns.total():,} turns", f"{differences} differ")
    if differences:
        raise SystemExit(1)
