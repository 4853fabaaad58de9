"""The house bot of every snake game.

It wants, in this order: room to go on living, a cell that no other head can reach, a way on that
no other head can cut off, and food. As its health runs out, food moves up that list. Each search
stops after a fixed number of cells, so a bigger grid costs it nothing.
"""

from collections import deque
from heapq import heappop, heappush
from itertools import islice
from random import Random

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.snakes.grid import Cell, Grid
from gamed.games.snakes.position import Position

Blocks = dict[Cell, int]
"""For each cell under a snake, the first move from now that may end on it."""
Claims = dict[Cell, int]
"""For each cell near another head, the first move from now on which that head can be there."""

_MOST_ROOM = 1000
_NEVER = 2 * _MOST_ROOM
_FORESIGHT = 4
_MOST_DETOUR = 400
_MOST_FOOD = 500
_CELLS_AT_A_TIME = 150
_SEGMENTS_AT_A_TIME = 2500
# Two snakes that both shy from a head-on collision would circle one food for ever.
_GIVE_WAY = 0.25
# With this little health to spare on the way to food, it minds only room, and then not even that.
_HUNGRY, _STARVING = 10, 1


def think(position: Position, seat: int, rng: Random) -> Steps[Move]:
    grid, body = position.grid, position.snakes[seat].body
    head = body[0]
    blocks = yield from _blocks(position)
    ways = {
        head + step: name
        for name, step in grid.steps.items()
        if grid.inside[head + step] and blocks.get(head + step, 0) <= 1
    }
    if not ways:
        return rng.choice(list(grid.steps))
    rivals = [snake.body[0] for other, snake in position.living.items() if other != seat]
    near = [at for at in rivals if grid.distance(head, at) <= 2 * _FORESIGHT]
    claims = yield from _claims(grid, blocks, near)
    enough = min(2 * len(body) + 4, _MOST_ROOM, grid.area)
    safety = {}
    for cell in ways:
        room = yield from _room(grid, blocks, {}, cell, enough)
        own = (yield from _room(grid, blocks, claims, cell, enough // 2)) if near else 0
        safety[cell] = (room >= min(len(body), enough), claims.get(cell) != 1, own, room)
    newest = islice(reversed(position.food), _MOST_FOOD)
    food = min(newest, key=lambda cell: grid.distance(head, cell), default=None)
    spare = _NEVER
    if position.hunger and food is not None:
        spare = position.snakes[seat].health - grid.distance(head, food)
    # Food that is out of reach is worth no risk: a rival may yet die first.
    cares = None if not 0 <= spare <= _HUNGRY else 1 if spare > _STARVING else 0
    best = max(safety.values())[:cares]
    safest = [cell for cell in ways if safety[cell][:cares] == best]
    rng.shuffle(safest)
    if food is not None and len(safest) > 1:
        tied = grid.distance(head, food) <= 2 and any(grid.distance(at, food) <= 2 for at in near)
        if cares is not None or not tied or rng.random() > _GIVE_WAY:
            return ways[(yield from _toward(grid, blocks, safest, food))]
    return ways[safest[0]]


def _blocks(position: Position) -> Steps[Blocks]:
    blocks: Blocks = {}
    pause_at = _SEGMENTS_AT_A_TIME
    for snake in position.living.values():
        # A tail also stays if its snake eats now, in a game where that counts at once.
        may_eat = any(
            snake.body[0] + step in position.food for step in position.grid.steps.values()
        )
        plays_again = snake.growing or (may_eat and len(snake.body) > 1)
        for free_on, cell in enumerate(reversed(snake.body), 1 + plays_again):
            blocks[cell] = free_on
            if len(blocks) == pause_at:
                pause_at += _SEGMENTS_AT_A_TIME
                yield
        # Stepping where a head is now is safe only against some snakes, so never count on it.
        blocks[snake.body[0]] = max(2, blocks[snake.body[0]])
    return blocks


def _claims(grid: Grid, blocks: Blocks, heads: list[Cell]) -> Steps[Claims]:
    claims: Claims = {}
    edge = heads
    for move in range(1, _FORESIGHT + 1):
        reached = {to for cell in edge for to in grid.neighbours(cell) if to not in claims}
        edge = [cell for cell in reached if blocks.get(cell, 0) <= move]
        claims |= dict.fromkeys(edge, move)
        if len(heads) > 2:
            yield
    return claims


def _room(grid: Grid, blocks: Blocks, claims: Claims, start: Cell, enough: int) -> Steps[int]:
    """How many cells, up to `enough`, can be reached before they are claimed, as tails move on."""
    steps, inside = grid.steps.values(), grid.inside
    seen = {start}
    edge = deque([(start, 2)])
    visited = 0
    while edge and len(seen) < enough:
        cell, move = edge.popleft()
        for step in steps:
            to = cell + step
            if to in seen or not inside[to]:
                continue
            if blocks.get(to, 0) <= move < claims.get(to, _NEVER):
                seen.add(to)
                edge.append((to, move + 1))
        visited += 1
        if visited % _CELLS_AT_A_TIME == 0:
            yield
    return min(len(seen), enough)


def _toward(grid: Grid, blocks: Blocks, starts: list[Cell], goal: Cell) -> Steps[Cell]:
    """The start of the shortest way to the goal, or of the way that was found to get nearest."""
    seen = set(starts)
    # Among ways of one length the nearest goes first, so open ground is crossed in a line.
    edge = sorted(
        (1 + (left := grid.distance(cell, goal)), left, which, cell)
        for which, cell in enumerate(starts)
    )
    nearest = edge[0][1:3]
    for visited in range(1, _MOST_DETOUR):
        if not edge or not nearest[0]:
            break
        length, left, which, cell = heappop(edge)
        nearest = min(nearest, (left, which))
        move = length - left + 1
        for to in grid.neighbours(cell):
            if to not in seen and blocks.get(to, 0) <= move:
                seen.add(to)
                left = grid.distance(to, goal)
                heappush(edge, (move + left, left, which, to))
        if visited % (_CELLS_AT_A_TIME // 2) == 0:
            yield
    return starts[nearest[1]]
