"""The maps that have a fixed layout."""

from gamed.core.rules import Chance
from gamed.games.battlesnake import food, placing
from gamed.games.battlesnake.grid import BattlesnakeGrid, battlesnake_grid
from gamed.games.battlesnake.maps.layout import Layout
from gamed.games.battlesnake.maps.standard import GameMap
from gamed.games.battlesnake.position import BattlesnakeBoard
from gamed.games.snakes.grid import Cell


class FixedMap(GameMap):
    """A map that is played as its picture shows it. Food never appears in a hazard."""

    def __init__(self, name: str, summary: str, layout: Layout) -> None:
        super().__init__(name, summary)
        self.layout = layout
        self.sizes = [(layout.width, layout.height)]
        self._not_open = {*layout.hazards, *layout.food}
        grid = battlesnake_grid(layout.width, layout.height)
        self._capacity = len(layout.starts) or sum(
            placing.is_random_start(grid, cell) for cell in set(grid.cells()) - self._not_open
        )

    def capacity(self, width: int, height: int) -> int:
        return self._capacity

    def choose_starts(self, grid: BattlesnakeGrid, count: int, chance: Chance) -> list[Cell]:
        if self.layout.starts:
            return placing.spread_starts(grid, self.layout.starts, count, chance)
        return placing.random_starts(grid, count, chance, avoid=self._not_open)

    def set_up(self, position: BattlesnakeBoard) -> None:
        position.hazards = self.layout.hazards
        self._add_first_food(position)

    def after_turn(self, position: BattlesnakeBoard) -> None:
        if count := food.food_due(position):
            self._add_food(position, count)

    def _add_first_food(self, position: BattlesnakeBoard) -> None:
        if self.layout.food:
            position.food.update(dict.fromkeys(self.layout.food))
        else:
            self._add_food(position, len(position.snakes))

    def _add_food(self, position: BattlesnakeBoard, count: int) -> None:
        if self.layout.food_spots:
            food.add_among(position, count, self.layout.food_spots + self.layout.food)
        else:
            food.add_anywhere(position, count, avoid=position.hazards)


class OrganisersMap(FixedMap):
    """A map from an organiser's file. Unlike the official maps, it keeps its hazards in royale."""

    def set_up(self, position: BattlesnakeBoard) -> None:
        super().set_up(position)
        position.lasting_hazards = position.hazards


class Bridges(FixedMap):
    """Rivers of hazard, with a first food near each snake."""

    def _add_first_food(self, position: BattlesnakeBoard) -> None:
        food.add_near_each_snake(position)


class Islands(Bridges):
    """Each island has two start cells, but takes only one snake."""

    def capacity(self, width: int, height: int) -> int:
        return super().capacity(width, height) // 2


class ArcadeMaze(FixedMap):
    """A maze whose food comes only by chance. `minimum_food` only says if there is a first one."""

    def __init__(self, name: str, summary: str, layout: Layout) -> None:
        super().__init__(name, summary, layout)
        grid = battlesnake_grid(layout.width, layout.height)
        # Food also appears on the four starts that are off the middle column.
        outer_starts = [cell for cell in layout.starts if grid.point(cell)[0] != grid.centre[0]]
        self._food_cells = layout.food_spots + layout.food + outer_starts

    def after_turn(self, position: BattlesnakeBoard) -> None:
        if count := food.food_due_by_chance(position):
            food.add_among(position, count, self._food_cells)

    def _add_first_food(self, position: BattlesnakeBoard) -> None:
        if position.minimum_food:
            super()._add_first_food(position)
