"""Battlesnake's rulesets, each as the list of stages that follow the snakes' moves."""

from dataclasses import dataclass

from gamed.games.battlesnake import stages
from gamed.games.battlesnake.stages import Stage


@dataclass(frozen=True)
class Ruleset:
    """How a turn is played, and when the match ends."""

    stages: tuple[Stage, ...]
    at_start: tuple[Stage, ...] = ()
    """These are applied once, after the map has set up the board."""
    last_snake_plays_on: bool = False

    @property
    def wraps(self) -> bool:
        return stages.wrap_heads in self.stages

    @property
    def tails_stay(self) -> bool:
        return stages.grow_snakes in self.stages


_STANDARD = (
    stages.apply_hazards,
    stages.feed_snakes,
    stages.remove_starved_and_out_of_bounds,
    stages.resolve_collisions,
)
_WRAPPED = (stages.wrap_heads, *_STANDARD)
_CONSTRICT = (stages.clear_food, stages.grow_snakes)

RULESETS = {
    "standard": Ruleset(_STANDARD),
    "solo": Ruleset(_STANDARD, last_snake_plays_on=True),
    "wrapped": Ruleset(_WRAPPED),
    "constrictor": Ruleset(_STANDARD + _CONSTRICT, at_start=_CONSTRICT),
    "wrapped_constrictor": Ruleset(_WRAPPED + _CONSTRICT, at_start=_CONSTRICT),
    "royale": Ruleset((*_STANDARD, stages.shrink_board)),
}
