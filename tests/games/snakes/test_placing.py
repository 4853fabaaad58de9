from itertools import combinations
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.games.snakes.grid import hexagon, rectangle
from gamed.games.snakes.placing import free_cell, start_cells

sides = st.integers(3, 14)
grids = st.builds(hexagon, st.integers(1, 8)) | st.builds(rectangle, sides, sides)
chances = st.integers(0, 10**6).map(lambda seed: Random(seed).randrange)


@given(grids, chances)
def test_any_number_that_fits_starts_on_distinct_cells_off_the_rim(grid, chance):
    inner = set(grid.cells()) - set(grid.ring(0))
    for count in range(1, len(inner) + 1):
        cells = start_cells(grid, count, chance)
        assert len(set(cells)) == count and set(cells) <= inner
    with pytest.raises(ValueError, match=f"start cells for {len(inner)} snakes"):
        start_cells(grid, len(inner) + 1, chance)


@given(sides, sides, chances)
def test_starts_can_keep_to_one_colour(width, height, chance):
    grid = rectangle(width, height)
    for count in range(1, (grid.area + 1) // 2 + 1):
        cells = start_cells(grid, count, chance, grid.is_dark, margin=0)
        assert len(set(cells)) == count and all(map(grid.is_dark, cells))


@given(st.integers(2, 10), chances)
def test_on_a_roomy_grid_all_are_as_far_from_the_wall_and_well_apart(count, chance):
    grid = hexagon(25)
    cells = start_cells(grid, count, chance)
    assert len({grid.distance(grid.cell(0, 0), cell) for cell in cells}) == 1
    assert min(grid.distance(*pair) for pair in combinations(cells, 2)) >= 9


@given(st.sampled_from([hexagon(25), rectangle(20, 11)]), chances)
def test_two_snakes_start_opposite_each_other(grid, chance):
    assert sum(start_cells(grid, 2, chance)) == grid.nth_cell(0) + grid.nth_cell(grid.area - 1)


@pytest.mark.parametrize("left", [0, 1, 3, 19])
def test_every_free_cell_and_no_other_can_be_drawn(left):
    grid, rng = hexagon(2), Random(1)
    free = set(rng.sample(list(grid.cells()), left))
    drawn = {free_cell(grid, lambda cell: cell not in free, rng.randrange) for _ in range(300)}
    assert drawn == (free or {None})


def test_a_big_empty_grid_is_not_searched():
    asked = []
    assert free_cell(hexagon(500), asked.append, Random(1).randrange) == asked[0]
    assert len(asked) == 1
