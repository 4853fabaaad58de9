"""Decides which player gets which team.

A player's `entry` is the letter of the team that it asked for with REQUEST_TEAM, or None.
"""

from random import Random

from gamed.core.game import PlayerT
from gamed.games.glisser.position import TEAMS, teams_of


def seat_by_requests(players: list[PlayerT], rng: Random) -> list[PlayerT]:
    """Grant each team to one of those who asked for it, chosen at random.

    The other teams go in the order of play, first to the players who asked for none of this match's
    teams, and then to those who were refused.
    """
    letters = [TEAMS[team] for team in teams_of(len(players))]
    granted: dict[str, PlayerT] = {}
    without_request: list[PlayerT] = []
    refused: list[PlayerT] = []
    for player in rng.sample(players, len(players)):
        if player.entry not in letters:
            without_request.append(player)
        elif player.entry in granted:
            refused.append(player)
        else:
            granted[player.entry] = player
    others = iter(without_request + refused)
    return [granted[letter] if letter in granted else next(others) for letter in letters]
