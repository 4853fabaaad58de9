"""The house bot, which shortens its own pieces' routes and lengthens those of its rivals.

A search backward from a team's goals gives the number of slides that a piece needs from each cell.
The bot makes each promising move on a copy of the board, and searches again to see what it did. A
piece with no route needs something to stop against, so a block is walked to where that would help.
"""

from collections.abc import Iterable
from heapq import nlargest
from itertools import islice, product
from random import Random

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.glisser.position import BLOCK, EMPTY, GOAL, PIECE, Position
from gamed.games.glisser.rules import Glisser

Routes = dict[int, int]
"""How many slides a piece needs to score, from each cell where it can."""

_NO_ROUTE = 9
_SCORING = 4.0
_BUILDING = 1.2
_SPITE = 0.35
# Fewer moves are tried on a larger board, so that a thought takes about as long.
_CELLS_TO_SEARCH = 8_000
_CELLS_AT_A_TIME = 2_000
_OBJECTS_AT_A_TIME = 50
_ERRANDS, _ERRANDS_AT_A_TIME = 2_000, 250


def think(rules: Glisser, seat: int, rng: Random) -> Steps[Move]:
    return choose(rules.position, rules.teams[seat], rng)


def choose(position: Position, team: int, rng: Random) -> Steps[Move]:
    cells = position.cells
    pieces = []
    for own in position.own:
        pieces.append([cell for cell in own if cells[cell] < BLOCK])
        yield
    routes = yield from _routes(position, cells, team)
    errand = yield from _errand(position, team, pieces[team], routes)

    def urge(start: int, end: int) -> float:
        """What a move is worth, beside what the searches show."""
        if cells[end] == GOAL:
            return _SCORING if len(pieces[team]) > 1 else float("inf")
        if errand and start == errand[0]:
            nearer = _apart(position, end, errand[1]) < _apart(position, start, errand[1])
            return _BUILDING if nearer else -_BUILDING
        return 0.0

    options = []
    for count, cell in enumerate(position.own[team], 1):
        for start, step, end in position.moves_from(cell):
            bonus = urge(start, end) + rng.random() / 2
            gain = _cost(routes, [start]) - _cost(routes, [end]) if cells[start] < BLOCK else 0
            options.append((gain + bonus, bonus, start, step, end))
        if count % _OBJECTS_AT_A_TIME == 0:
            yield

    rivals = [other for other, left in enumerate(pieces) if left and other != team]
    tries = max(3, _CELLS_TO_SEARCH // (position.width * position.height * (1 + len(rivals))))
    tried = []
    for _, worth, start, step, end in nlargest(tries, options):
        after = cells.copy()
        after[start] = EMPTY
        if cells[end] != GOAL:
            after[end] = cells[start]
        mine = routes if cells[start] < BLOCK else (yield from _routes(position, after, team))
        worth -= _cost(mine, (end if cell == start else cell for cell in pieces[team]))
        for rival in rivals:
            theirs = yield from _routes(position, after, rival)
            worth += _SPITE / len(rivals) * _cost(theirs, pieces[rival]) ** 0.8
        tried.append((worth, start, step))
    _, start, step = max(tried)
    return position.move(start, step)


def _cost(routes: Routes, pieces: Iterable[int]) -> int:
    return sum(routes.get(cell, _NO_ROUTE) for cell in pieces)


def _lifted(cells: bytearray, team: int) -> bytearray:
    """The board without a team's pieces, since a piece can't stop against itself."""
    return cells.replace(bytes([PIECE + team]), bytes([EMPTY]))


def _routes(position: Position, cells: bytearray, team: int) -> Steps[Routes]:
    cells = _lifted(cells, team)
    # Each of these is a cell where a slide ends, with the step of that slide.
    ends = [(goal, step) for goal, (scorer, step) in position.entrances.items() if scorer == team]
    routes = {goal: 0 for goal, _ in ends}
    work = 0
    for end, step in ends:
        slides, cell = routes[end] + 1, end - step
        if slides == _NO_ROUTE:
            break
        while not cells[cell]:
            if cell not in routes:
                routes[cell] = slides
                ends += [(cell, way) for way in position.steps if cells[cell + way]]
                work += 5
            cell -= step
            work += 1
        work += 2
        if work > _CELLS_AT_A_TIME:
            work = 0
            yield
    yield
    return routes


def _errand(
    position: Position, team: int, pieces: list[int], routes: Routes
) -> Steps[tuple[int, int] | None]:
    """What to move, and toward which cell, so that a piece with no route gets one.

    A post is a cell where a block would stop the piece on a route, or failing that anywhere new.
    The piece goes first, to where one slide ends at the post, since it may need the block for that.
    """
    cells = _lifted(position.cells, team)
    stops = [cell for cell in pieces if cell not in routes]
    slides = dict.fromkeys(stops, 0)
    first_slide: dict[int, tuple[int, int]] = {}
    # For each post, the slides that it takes to score, and the stop from which it is reached.
    posts: dict[int, tuple[int, int]] = {}
    spare: dict[int, tuple[int, int]] = {}
    work = 0
    for start in stops:
        for step in position.steps:
            cell = start
            while not cells[cell + step]:
                cell += step
                if not cells[cell + step]:
                    found = posts if cell in routes else spare
                    found.setdefault(cell + step, (slides[start] + routes.get(cell, 0), start))
                work += 5
            if cell not in slides:
                slides[cell] = slides[start] + 1
                first_slide[cell] = first_slide.get(start, (start, cell))
                stops.append(cell)
        work += 8
        if work > _CELLS_AT_A_TIME:
            work = 0
            yield
    blocks = [cell for cell in position.own[team] if position.cells[cell] >= BLOCK]
    if not (blocks and (posts or spare)):
        return None
    errands = []
    for (post, (cost, start)), block in islice(product((posts or spare).items(), blocks), _ERRANDS):
        errands.append((cost + _apart(position, block, post), block, post, start))
        if len(errands) % _ERRANDS_AT_A_TIME == 0:
            yield
    _, block, post, start = min(errands)
    return first_slide.get(start, (block, post))


def _apart(position: Position, one: int, other: int) -> int:
    (x, y), (to_x, to_y) = position.point(one), position.point(other)
    return abs(x - to_x) + abs(y - to_y)
