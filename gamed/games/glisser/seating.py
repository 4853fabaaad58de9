"""Who gets which team. A player's `entry` is the letter of the team that it wishes for, or None."""

from random import Random

from gamed.core.game import PlayerT
from gamed.games.glisser.position import TEAMS, teams_of


def by_wishes(players: list[PlayerT], rng: Random) -> list[PlayerT]:
    letters = [TEAMS[team] for team in teams_of(len(players))]
    granted: dict[str, PlayerT] = {}
    indifferent: list[PlayerT] = []
    refused: list[PlayerT] = []
    for player in rng.sample(players, len(players)):
        if player.entry not in letters:
            indifferent.append(player)
        elif granted.setdefault(player.entry, player) is not player:
            refused.append(player)
    rest = iter(indifferent + refused)
    return [granted.get(letter) or next(rest) for letter in letters]
