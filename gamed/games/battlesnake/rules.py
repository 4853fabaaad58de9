"""Battlesnake's rules: a ruleset, played on a map.

A move is up, down, left or right, and None repeats the last.
"""

from collections.abc import Iterable, Sequence

from gamed.core.rules import Chance, Moves
from gamed.games.battlesnake.position import BattlesnakeBoard
from gamed.games.battlesnake.rulesets import RULESETS
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.snakes.grid import Cell

START_LENGTH = 3


def start(
    settings: BattlesnakeSettings, entries: Sequence[object], chance: Chance
) -> "Battlesnake":
    """Make the start position, in which all of each snake is on one cell."""
    starts = settings.game_map.choose_starts(settings.grid, len(entries), chance)
    rules = Battlesnake(settings, [[cell] * START_LENGTH for cell in starts], [], chance)
    rules.map.set_up(rules)
    for stage in rules.ruleset.at_start:
        stage(rules, dict(enumerate(starts)))
    return rules


class Battlesnake(BattlesnakeBoard):
    """A position of Battlesnake that can be played on."""

    def __init__(
        self,
        settings: BattlesnakeSettings,
        bodies: Iterable[Iterable[Cell]],
        food: Iterable[Cell],
        chance: Chance,
    ) -> None:
        super().__init__(settings.grid, bodies, settings, chance)
        self.food.update(dict.fromkeys(food))
        self.ruleset, self.map = RULESETS[settings.ruleset], settings.game_map
        self.tails_stay = self.ruleset.tails_stay
        self.leaves_trails = self.map.leaves_trails
        self.last_snake_plays_on = self.ruleset.last_snake_plays_on

    def play(self, moves: Moves) -> None:
        heads = self.move_snakes(moves)
        for stage in self.ruleset.stages:
            stage(self, heads)
        self.map.after_turn(self)
        self.end_turn()
