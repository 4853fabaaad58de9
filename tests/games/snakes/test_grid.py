from itertools import product

import pytest

from gamed.games.snakes.grid import hexagon, rectangle

GRIDS = [hexagon(r) for r in (1, 2, 5)] + [
    rectangle(*size) for size in ((1, 1), (3, 3), (4, 4), (7, 3), (2, 6), (5, 8))
]
every_grid = pytest.mark.parametrize("grid", GRIDS, ids=lambda grid: str(grid.describe()))


def test_a_hexagon_holds_the_cells_within_its_radius():
    grid = hexagon(3)
    within = {(x, y) for x, y in product(range(-3, 4), repeat=2) if abs(x + y) <= 3}
    assert set(map(grid.point, grid.cells())) == within
    for x, y in product(range(-4, 5), repeat=2):
        assert grid.inside[grid.cell(x, y)] == ((x, y) in within)
        assert grid.point(grid.cell(x, y)) == (x, y)


@pytest.mark.parametrize(
    ("grid", "steps"),
    [
        (
            hexagon(2),
            {
                "north": (0, -1),
                "northeast": (1, -1),
                "southeast": (1, 0),
                "south": (0, 1),
                "southwest": (-1, 1),
                "northwest": (-1, 0),
            },
        ),
        (rectangle(3, 3), {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}),
        (rectangle(3, 3, tuple("nesw")), {"n": (0, -1), "e": (1, 0), "s": (0, 1), "w": (-1, 0)}),
    ],
)
def test_directions(grid, steps):
    assert {way: grid.point(grid.cell(0, 0) + step) for way, step in grid.steps.items()} == steps


@every_grid
def test_cells_are_numbered_in_order(grid):
    assert list(map(grid.nth_cell, range(grid.area))) == list(grid.cells())


@every_grid
def test_the_rings_cover_the_grid_and_each_is_a_path(grid):
    rings = [grid.ring(depth) for depth in range(grid.ring_count)]
    assert sorted(cell for ring in rings for cell in ring) == list(grid.cells())
    for ring in rings:
        assert all(after in grid.neighbours(ring[at]) for at, after in enumerate(ring[1:]))
    rim = {cell for cell in grid.cells() if len(grid.neighbours(cell)) < len(grid.steps)}
    assert set(rings[0]) == rim


@every_grid
def test_distance_counts_steps(grid):
    start = grid.nth_cell(grid.area // 3)
    reached = {start}
    for steps in range(12):
        assert reached == {cell for cell in grid.cells() if grid.distance(start, cell) <= steps}
        reached |= {to for cell in reached for to in grid.neighbours(cell)}
