"""The house bot of every snake game.

The bot scores each cell that its head can move to. It wants, in this order: room to go on living,
a cell that no other head can reach on this move, a way onward that no other head can cut off, and
food. As its health runs out, food moves up that list.

Some rules change what it wants. Among hazards, it keeps out of those that it needn't cross. Where
tails never move, it ignores food and wastes as little room as it can. Where the match goes on until
the last snake dies, it eats only when it must, so as to stay short.

The searches count moves from now, starting at 1, so they know that a cell under a tail will be
free by the time the head gets there. Each search stops after a fixed number of cells, so a bigger
grid makes it no slower.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import islice
from math import inf
from random import Random
from typing import NamedTuple

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.snakes.grid import Cell, Grid
from gamed.games.snakes.house_hazards import Way, deadly_cells, find_way, has_hazards
from gamed.games.snakes.position import SnakeRules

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
# A snake that wants to stay short, or must cross hazards to eat, waits until it is down to this.
_TIME_TO_EAT = 25


class _Safety(NamedTuple):
    """How safe it is to move to a cell. The fields compare in their order, and higher is safer."""

    has_enough_room: bool
    avoids_other_heads: bool
    room_ahead_of_rivals: int
    room: int


_ALL_SAFETY_FIELDS = len(_Safety._fields)


def think(position: SnakeRules, seat: int, rng: Random) -> Steps[Move]:
    """Choose a direction for the snake in this seat."""
    grid, head = position.grid, position.snakes[seat].body[0]
    free_on = yield from when_cells_are_free(position, seat)
    direction_to = free_directions(grid, free_on, head)
    if not direction_to:
        return rng.choice(list(grid.steps))

    heads = other_heads(position, seat)
    rivals = [cell for cell in heads if grid.distance(head, cell) <= 2 * _RIVAL_MOVES_AHEAD]
    safety = yield from _measure_safety(position, seat, free_on, rivals, direction_to)
    if position.tails_stay:
        return direction_to[_choose_to_fill(position, free_on, safety, rng)]
    if has_hazards(position):
        return direction_to[(yield from _choose_by_ways(position, seat, free_on, safety, rng))]

    food = nearest_food(position, head)
    fields = _safety_fields_that_count(position, seat, food)
    best = max(safety.values())[:fields]
    safest = [cell for cell in direction_to if safety[cell][:fields] == best]
    rng.shuffle(safest)
    can_wait = food is not None and _spare_health(position, seat, food) > _TIME_TO_EAT
    if can_wait and position.last_snake_plays_on:
        return direction_to[min(safest, key=position.food.__contains__)]
    if food is not None and len(safest) > 1:
        is_hungry = fields < _ALL_SAFETY_FIELDS
        is_contested = grid.distance(head, food) <= 2 and any(
            grid.distance(rival, food) <= 2 for rival in rivals
        )
        if is_hungry or not is_contested or rng.random() > _GIVE_WAY_CHANCE:
            first_cell = yield from first_cell_toward(grid, free_on, safest, food)
            return direction_to[first_cell]
    return direction_to[safest[0]]


def _measure_safety(
    position: SnakeRules, seat: int, free_on: FreeOnMove, rivals: list[Cell], cells: Iterable[Cell]
) -> Steps[dict[Cell, _Safety]]:
    grid, body = position.grid, position.snakes[seat].body
    arrivals = yield from _rival_arrivals(grid, free_on, rivals)
    wanted_room = grid.area if position.tails_stay else 2 * len(body) + 4
    enough = min(wanted_room, _MOST_ROOM_CELLS, grid.area)
    is_harmful = has_hazards(position) and position.hazard_damage > 0
    if is_harmful and position.leaves_trails:
        free_on = _when_trails_have_faded(position)
    elif is_harmful and body[0] not in position.hazards:
        # A hazard that it could cross is still no place to live, so it doesn't count as room.
        free_on = free_on | dict.fromkeys(position.hazards, _NEVER)
    safety = {}
    for cell in cells:
        room = yield from measure_room(grid, free_on, {}, cell, enough)
        room_ahead = 0
        if rivals:
            room_ahead = yield from measure_room(grid, free_on, arrivals, cell, enough // 2)
        has_enough_room = room >= min(len(body), enough)
        safety[cell] = _Safety(has_enough_room, arrivals.get(cell) != 1, room_ahead, room)
    return safety


def _when_trails_have_faded(position: SnakeRules) -> FreeOnMove:
    """The first move on which each cell is both free and harmless."""
    free_on = {cell: count + 1 for cell, count in position.hazards.items()}
    for snake in position.living.values():
        for move, cell in enumerate(reversed(snake.body), len(snake.body) + 2):
            free_on[cell] = move
    return free_on


def _choose_to_fill(
    position: SnakeRules, free_on: FreeOnMove, safety: dict[Cell, _Safety], rng: Random
) -> Cell:
    """Take the most room, and then keep to its edge, which leaves the rest in one piece."""

    def merit(cell: Cell) -> tuple[float, ...]:
        _, avoids_other_heads, room_ahead_of_rivals, room = safety[cell]
        exits = sum(other not in free_on for other in position.grid.neighbours(cell))
        is_no_trap = 2 * room >= most_room
        return is_no_trap, avoids_other_heads, room_ahead_of_rivals, room, -exits, rng.random()

    most_room = max(one.room for one in safety.values())
    return max(safety, key=merit)


def _choose_by_ways(
    position: SnakeRules, seat: int, free_on: FreeOnMove, safety: dict[Cell, _Safety], rng: Random
) -> Steps[Cell]:
    """Choose among hazards. Damage is worth taking only to stay alive, or to eat when hungry."""
    health = position.snakes[seat].health
    ways: dict[Cell, Way] = {}
    for cell in safety:
        ways[cell] = yield from find_way(position, free_on, health, cell)
    cheapest = min(ways.values(), key=lambda way: way.to_food)
    spare_health = health - cheapest.to_food
    fields = _fields_that_count_at(spare_health)
    needs_food = 0 <= spare_health <= _TIME_TO_EAT and health <= 2 * _TIME_TO_EAT
    stays_short = position.last_snake_plays_on and not needs_food

    def merit(cell: Cell) -> tuple[object, ...]:
        way, counted = ways[cell], safety[cell][:fields]
        harm = 0 if needs_food and way.to_food <= cheapest.to_food else way.to_safety
        to_food = cell in position.food if stays_short else way.to_food
        return way.to_safety < inf, counted[:2], -harm, counted[2:], -to_food, rng.random()

    return max(safety, key=merit)


def free_directions(grid: Grid, free_on: FreeOnMove, head: Cell) -> dict[Cell, Move]:
    """The cells that this head can move to now, each with its direction."""
    ends = ((grid.landing[head + step], name) for name, step in grid.steps.items())
    return {cell: name for cell, name in ends if grid.inside[cell] and free_on.get(cell, 0) <= 1}


def other_heads(position: SnakeRules, seat: int) -> list[Cell]:
    return [snake.body[0] for other, snake in position.living.items() if other != seat]


def newest_food(position: SnakeRules) -> Iterator[Cell]:
    """As much of the food as there is time to look at. Where snakes always grow, none matters."""
    return islice(reversed(position.food), 0 if position.tails_stay else _MOST_FOOD_CELLS)


def nearest_food(position: SnakeRules, head: Cell) -> Cell | None:
    distance = position.grid.distance
    return min(newest_food(position), key=lambda cell: distance(head, cell), default=None)


def _safety_fields_that_count(position: SnakeRules, seat: int, food: Cell | None) -> int:
    """How many of the leading fields of `_Safety` matter more than reaching this food."""
    if food is None or not position.has_health:
        return _ALL_SAFETY_FIELDS
    return _fields_that_count_at(_spare_health(position, seat, food))


def _spare_health(position: SnakeRules, seat: int, food: Cell) -> int:
    """The health that would be left on reaching this food by the straight way."""
    snake = position.snakes[seat]
    return snake.health - position.grid.distance(snake.body[0], food)


def _fields_that_count_at(spare_health: float) -> int:
    # Food that is out of reach is worth no risk, because a rival may yet die first.
    if spare_health < 0 or spare_health > _HUNGRY:
        return _ALL_SAFETY_FIELDS
    return 1 if spare_health > _STARVING else 0


def when_cells_are_free(position: SnakeRules, seat: int) -> Steps[FreeOnMove]:
    """Hazards that would kill the snake in this seat are never free."""
    free_on: FreeOnMove = {}
    pause_at = _SEGMENTS_IN_A_STEP
    for snake in position.living.values():
        head = snake.body[0]
        # In some games a snake grows on the move that eats, so its tail may stay if food is near.
        may_eat = any(cell in position.food for cell in position.grid.neighbours(head))
        tail_may_stay = snake.growing or (may_eat and len(snake.body) > 1)
        for move, cell in enumerate(reversed(snake.body), 2 if tail_may_stay else 1):
            free_on[cell] = _NEVER if position.tails_stay else move
            if len(free_on) == pause_at:
                pause_at += _SEGMENTS_IN_A_STEP
                yield
        # Stepping where a head is now is safe only against some snakes, so never count on it.
        free_on[head] = max(2, free_on[head])
    if position.hazards:
        yield
        free_on |= dict.fromkeys(deadly_cells(position, position.snakes[seat].health), _NEVER)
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
    steps, inside, landing = grid.steps.values(), grid.inside, grid.landing
    seen = {start}
    frontier = deque([(start, 2)])  # Each cell is paired with the move that would leave it.
    visited = 0
    while frontier and len(seen) < enough:
        cell, move = frontier.popleft()
        for step in steps:
            neighbour = landing[cell + step]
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
