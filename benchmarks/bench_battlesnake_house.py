"""How the house bot's levels and the starter do against each other in Battlesnake's modes."""

import os

from benchmarks.harness import report
from gamed.games.battlesnake.game import GAME
from tests.support.duels import bot, duel

MATCHES = int(os.environ.get("MATCHES", "100"))

_WALLS = {"ruleset": "wrapped", "hazard_damage": 100}
_MODES: dict[str, dict[str, object]] = {
    "wrapped": {"ruleset": "wrapped"},
    "royale": {"ruleset": "royale"},
    "constrictor": {"ruleset": "constrictor"},
    "arcade_maze": {"map": "arcade_maze", **_WALLS},
    "hz_islands_bridges": {"map": "hz_islands_bridges", **_WALLS},
    "snail_mode": {"map": "snail_mode"},
}
_PAIRS = [("hard", "medium"), ("medium", "easy"), ("starter", "easy")]


def run() -> None:
    for mode, keys in _MODES.items():
        for one, other in _PAIRS:
            results = duel(GAME, bot(GAME, one), bot(GAME, other), range(MATCHES), **keys)
            report(f"Battlesnake, {mode}: {one} against {other}", f"{results['won'] / MATCHES:.0%}")
