"""The house bot of every snake game.

The bot scores each cell that its head can move to. It wants, in this order: room to go on living,
a cell that no other head can reach on this move, a way onward that no other head can cut off, and
food. As its health runs out, food moves up that list.

The searches count moves from now, starting at 1, so they know that a cell under a tail will be
free by the time the head gets there. Each search stops after a fixed number of cells, so a bigger
grid makes it no slower.
"""

from collections import deque
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice
from random import Random
from typing import NamedTuple

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.snakes.grid import Cell, Grid
from gamed.games.snakes.position import Position

FreeOnMove = dict[Cell, int]
"""For each cell under a snake, the first move that may end on it."""
RivalArrivals = dict[Cell, int]
"""For each cell near another snake's head, the first move on which that head can be there."""

# These bound the searches.
_MOST_ROOM_CELLS = 1000
_MOST_PATH_CELLS = 400
_MOST_FOOD_CELLS = 500
_RIVAL_MOVES_AHEAD = 4
_NEVER = 2 * _MOST_ROOM_CELLS  # No search gets as far as this move.

# The searches yield to the reactor this often.
_CELLS_IN_A_STEP = 150
_SEGMENTS_IN_A_STEP = 2500

# Two snakes that both avoid a head-on collision would circle one food for ever. So when a rival is
# also close to the food, the bot sometimes gives way.
_GIVE_WAY_CHANCE = 0.25

# These are amounts of health that would be left on reaching the nearest food. A hungry snake
# requires only that a cell has enough room, and a starving one takes any risk.
_HUNGRY = 10
_STARVING = 1


class _Safety(NamedTuple):
    """How safe it is to move to a cell. The fields compare in their order, and higher is safer."""

    has_enough_room: bool
    avoids_other_heads: bool
    room_ahead_of_rivals: int
    room: int


_ALL_SAFETY_FIELDS = len(_Safety._fields)


def think(position: Position, seat: int, rng: Random) -> Steps[Move]:
    """Choose a direction for the snake in this seat."""
    grid, body = position.grid, position.snakes[seat].body
    head = body[0]
    free_on = yield from when_cells_are_free(position)
    direction_to = free_directions(grid, free_on, head)
    if not direction_to:
        return rng.choice(list(grid.steps))

    heads = other_heads(position, seat)
    rivals = [cell for cell in heads if grid.distance(head, cell) <= 2 * _RIVAL_MOVES_AHEAD]
    arrivals = yield from _rival_arrivals(grid, free_on, rivals)
    enough = min(2 * len(body) + 4, _MOST_ROOM_CELLS, grid.area)
    safety = {}
    for cell in direction_to:
        room = yield from measure_room(grid, free_on, {}, cell, enough)
        room_ahead = 0
        if rivals:
            room_ahead = yield from measure_room(grid, free_on, arrivals, cell, enough // 2)
        has_enough_room = room >= min(len(body), enough)
        safety[cell] = _Safety(has_enough_room, arrivals.get(cell) != 1, room_ahead, room)

    food = nearest_food(position, head)
    fields = _safety_fields_that_count(position, seat, food)
    best = max(safety.values())[:fields]
    safest = [cell for cell in direction_to if safety[cell][:fields] == best]
    rng.shuffle(safest)
    if food is not None and len(safest) > 1:
        is_hungry = fields < _ALL_SAFETY_FIELDS
        is_contested = grid.distance(head, food) <= 2 and any(
            grid.distance(rival, food) <= 2 for rival in rivals
        )
        if is_hungry or not is_contested or rng.random() > _GIVE_WAY_CHANCE:
            first_cell = yield from first_cell_toward(grid, free_on, safest, food)
            return direction_to[first_cell]
    return direction_to[safest[0]]


def free_directions(grid: Grid, free_on: FreeOnMove, head: Cell) -> dict[Cell, Move]:
    """The cells that this head can move to now, each with its direction."""
    return {
        head + step: name
        for name, step in grid.steps.items()
        if grid.inside[head + step] and free_on.get(head + step, 0) <= 1
    }


def other_heads(position: Position, seat: int) -> list[Cell]:
    return [snake.body[0] for other, snake in position.living.items() if other != seat]


def newest_food(position: Position) -> Iterator[Cell]:
    """As much of the food as there is time to look at."""
    return islice(reversed(position.food), _MOST_FOOD_CELLS)


def nearest_food(position: Position, head: Cell) -> Cell | None:
    distance = position.grid.distance
    return min(newest_food(position), key=lambda cell: distance(head, cell), default=None)


def _safety_fields_that_count(position: Position, seat: int, food: Cell | None) -> int:
    """How many of the leading fields of `_Safety` matter more than reaching this food."""
    if food is None or not position.has_health:
        return _ALL_SAFETY_FIELDS
    snake = position.snakes[seat]
    spare_health = snake.health - position.grid.distance(snake.body[0], food)
    # Food that is out of reach is worth no risk, because a rival may yet die first.
    if spare_health < 0 or spare_health > _HUNGRY:
        return _ALL_SAFETY_FIELDS
    return 1 if spare_health > _STARVING else 0


def when_cells_are_free(position: Position) -> Steps[FreeOnMove]:
    free_on: FreeOnMove = {}
    pause_at = _SEGMENTS_IN_A_STEP
    for snake in position.living.values():
        head = snake.body[0]
        # In some games a snake grows on the move that eats, so its tail may stay if food is near.
        may_eat = any(head + step in position.food for step in position.grid.steps.values())
        tail_may_stay = snake.growing or (may_eat and len(snake.body) > 1)
        for move, cell in enumerate(reversed(snake.body), 2 if tail_may_stay else 1):
            free_on[cell] = move
            if len(free_on) == pause_at:
                pause_at += _SEGMENTS_IN_A_STEP
                yield
        # Stepping where a head is now is safe only against some snakes, so never count on it.
        free_on[head] = max(2, free_on[head])
    return free_on


def _rival_arrivals(grid: Grid, free_on: FreeOnMove, heads: list[Cell]) -> Steps[RivalArrivals]:
    arrivals: RivalArrivals = {}
    frontier = heads
    for move in range(1, _RIVAL_MOVES_AHEAD + 1):
        reached = {
            neighbour
            for cell in frontier
            for neighbour in grid.neighbours(cell)
            if neighbour not in arrivals
        }
        frontier = [cell for cell in reached if free_on.get(cell, 0) <= move]
        arrivals |= dict.fromkeys(frontier, move)
        if len(heads) > 2:
            yield
    return arrivals


def measure_room(
    grid: Grid, free_on: FreeOnMove, arrivals: RivalArrivals, start: Cell, enough: int
) -> Steps[int]:
    """Count the cells, up to `enough`, that can be reached from `start` before a rival arrives."""
    steps, inside = grid.steps.values(), grid.inside
    seen = {start}
    frontier = deque([(start, 2)])  # Each cell is paired with the move that would leave it.
    visited = 0
    while frontier and len(seen) < enough:
        cell, move = frontier.popleft()
        for step in steps:
            neighbour = cell + step
            if neighbour in seen or not inside[neighbour]:
                continue
            if free_on.get(neighbour, 0) <= move < arrivals.get(neighbour, _NEVER):
                seen.add(neighbour)
                frontier.append((neighbour, move + 1))
        visited += 1
        if visited % _CELLS_IN_A_STEP == 0:
            yield
    return min(len(seen), enough)


def first_cell_toward(
    grid: Grid, free_on: FreeOnMove, starts: list[Cell], goal: Cell
) -> Steps[Cell]:
    """Find which of `starts` begins the shortest path to the goal, by A* search.

    If the search ends without reaching the goal, it takes the path that came nearest.
    """
    seen = set(starts)
    # An item is a path: the least length that it can have, its distance from the goal, the index
    # of its start, and its last cell. Among paths of one length the nearest to the goal is taken
    # first, so open ground is crossed in a line.
    paths: list[tuple[int, int, int, Cell]] = []
    for start_index, cell in enumerate(starts):
        distance = grid.distance(cell, goal)
        heappush(paths, (1 + distance, distance, start_index, cell))
    _, best_distance, best_start, _ = paths[0]
    for visited in range(1, _MOST_PATH_CELLS):
        if not paths or best_distance == 0:
            break
        length, distance, start_index, cell = heappop(paths)
        if (distance, start_index) < (best_distance, best_start):
            best_distance, best_start = distance, start_index
        move = length - distance + 1
        for neighbour in grid.neighbours(cell):
            if neighbour not in seen and free_on.get(neighbour, 0) <= move:
                seen.add(neighbour)
                distance = grid.distance(neighbour, goal)
                heappush(paths, (move + distance, distance, start_index, neighbour))
        if visited % (_CELLS_IN_A_STEP // 2) == 0:
            yield
    return starts[best_start]
