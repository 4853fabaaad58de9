"""Glisser's house bot, which shortens its own pieces' routes and lengthens those of its rivals.

A search backward from a team's goals gives the number of slides that a piece needs to score from
each cell. The bot first gives every legal move a rough score. Then it makes each of the best on a
copy of the board, and searches again to see what that did to every team's routes.

A piece with no route needs something to stop against, so the bot walks a block to where it would
help. `position` explains cells and steps.
"""

from collections.abc import Iterable
from heapq import nlargest
from itertools import islice, product
from random import Random
from typing import NamedTuple

from gamed.core.rules import Move
from gamed.core.steps import Steps
from gamed.games.glisser.position import BLOCK, EMPTY, GOAL, PIECE, Board
from gamed.games.glisser.rules import Glisser

Routes = dict[int, int]
"""How many slides a piece needs to score, from each cell where it can."""

# Moves are scored in slides saved. A piece that has no route is taken to need this many.
_NO_ROUTE = 9
_SCORING_BONUS = 4.0
_SETUP_BONUS = 1.2
# How much the length of the rivals' routes counts, beside the length of the bot's own.
_RIVAL_WEIGHT = 0.35
# Fewer moves are tried on a larger board, so that choosing a move takes about as long.
_CELLS_TO_SEARCH = 8_000
_MOST_SETUPS_COMPARED = 2_000
# Work is counted in units of about the time that it takes to look at one cell.
_WORK_BETWEEN_YIELDS = 2_000
_OBJECTS_BETWEEN_YIELDS = 50
_SETUPS_BETWEEN_YIELDS = 250


class _Setup(NamedTuple):
    """An object to bring toward a target cell, so that a piece that has no route gets one."""

    start: int
    target: int


class _Candidate(NamedTuple):
    """A legal move. Candidates compare by their rough score."""

    rough_score: float
    bonus: float
    """The part of the score that doesn't come from the length of routes."""
    start: int
    step: int
    end: int


def think(rules: Glisser, seat: int, rng: Random) -> Steps[Move]:
    return choose_move(rules.position, rules.teams[seat], rng)


def choose_move(
    position: Board, team: int, rng: Random, rival_weight: float = _RIVAL_WEIGHT
) -> Steps[Move]:
    cells = position.cells
    pieces = []  # For each team, the cells of its pieces.
    for movable in position.movable:
        pieces.append([cell for cell in movable if cells[cell] < BLOCK])
        yield
    routes = yield from _find_routes(position, cells, team)
    setup = yield from _find_setup(position, team, pieces[team], routes)
    candidates = yield from _score_roughly(position, team, routes, setup, rng)

    rivals = [other for other, left in enumerate(pieces) if left and other != team and rival_weight]
    cells_per_try = position.width * position.height * (1 + len(rivals))
    tries = max(3, _CELLS_TO_SEARCH // cells_per_try)
    scored = []
    for _, bonus, start, step, end in nlargest(tries, candidates):
        after = cells.copy()
        after[start] = EMPTY
        if cells[end] != GOAL:
            after[end] = cells[start]
        new_routes = routes  # A team's routes don't depend on where its own pieces are.
        if cells[start] >= BLOCK:
            new_routes = yield from _find_routes(position, after, team)
        new_pieces = (end if cell == start else cell for cell in pieces[team])
        score = bonus - _slides_needed(new_routes, new_pieces)
        for rival in rivals:
            rival_routes = yield from _find_routes(position, after, rival)
            rival_slides = _slides_needed(rival_routes, pieces[rival])
            score += rival_weight / len(rivals) * rival_slides**0.8
        scored.append((score, start, step))
    _, start, step = max(scored)
    return position.move_text(start, step)


def _score_roughly(
    position: Board, team: int, routes: Routes, setup: _Setup | None, rng: Random
) -> Steps[list[_Candidate]]:
    """Score every legal move as if it changed no route."""
    candidates = []
    for count, cell in enumerate(position.movable[team], 1):
        for start, step, end in position.moves_from(cell):
            bonus = _bonus(position, team, setup, start, end) + rng.random() / 2
            slides_saved = 0
            if position.cells[start] < BLOCK:
                slides_saved = routes.get(start, _NO_ROUTE) - routes.get(end, _NO_ROUTE)
            candidates.append(_Candidate(slides_saved + bonus, bonus, start, step, end))
        if count % _OBJECTS_BETWEEN_YIELDS == 0:
            yield
    return candidates


def _bonus(position: Board, team: int, setup: _Setup | None, start: int, end: int) -> float:
    """What a move is worth for scoring a piece, or for following the setup."""
    if position.cells[end] == GOAL:
        return _SCORING_BONUS if position.pieces_left[team] > 1 else float("inf")
    if setup and start == setup.start:
        nearer = _distance(position, end, setup.target) < _distance(position, start, setup.target)
        return _SETUP_BONUS if nearer else -_SETUP_BONUS
    return 0.0


def _slides_needed(routes: Routes, pieces: Iterable[int]) -> int:
    return sum(routes.get(cell, _NO_ROUTE) for cell in pieces)


def _without_pieces(cells: bytearray, team: int) -> bytearray:
    """The board without a team's pieces, since a piece can't stop against itself."""
    return cells.replace(bytes([PIECE + team]), bytes([EMPTY]))


def _find_routes(position: Board, cells: bytearray, team: int) -> Steps[Routes]:
    """Search breadth first, backward from the goals in which a team scores."""
    cells = _without_pieces(cells, team)
    # Each item is a cell where a slide ends, with the step of that slide. The loop adds more.
    queue = [(goal, step) for goal, (scorer, step) in position.entrances.items() if scorer == team]
    routes = {goal: 0 for goal, _ in queue}
    work = 0
    for end, step in queue:
        slides, cell = routes[end] + 1, end - step
        if slides == _NO_ROUTE:
            break
        while not cells[cell]:
            if cell not in routes:
                routes[cell] = slides
                # A slide can end here if something stands just beyond.
                queue += [(cell, arrival) for arrival in position.steps if cells[cell + arrival]]
                work += 5
            cell -= step
            work += 1
        work += 2
        if work > _WORK_BETWEEN_YIELDS:
            work = 0
            yield
    yield
    return routes


def _find_setup(
    position: Board, team: int, pieces: list[int], routes: Routes
) -> Steps[_Setup | None]:
    """Choose what to move, and toward which cell, so that a piece with no route gets one.

    This searches forward from those pieces for *targets*: cells where a block would stop a piece on
    a route or, if there are none, anywhere new. The piece is moved first, until it is one slide
    from the target, because it may need the block where that now stands. Then the block is moved.
    """
    cells = _without_pieces(position.cells, team)
    # These are the cells where a piece with no route can come to rest. The loop adds more.
    queue = [cell for cell in pieces if cell not in routes]
    slides_to = dict.fromkeys(queue, 0)
    first_slide_to: dict[int, _Setup] = {}
    # For each target, the slides that it would take to score, and where the slide at it starts.
    targets: dict[int, tuple[int, int]] = {}
    fallback_targets: dict[int, tuple[int, int]] = {}
    work = 0
    for start in queue:
        for step in position.steps:
            cell = start
            while not cells[cell + step]:
                cell += step
                if not cells[cell + step]:
                    found = targets if cell in routes else fallback_targets
                    found.setdefault(cell + step, (slides_to[start] + routes.get(cell, 0), start))
                work += 5
            if cell not in slides_to:
                slides_to[cell] = slides_to[start] + 1
                first_slide_to[cell] = first_slide_to.get(start) or _Setup(start, cell)
                queue.append(cell)
        work += 8
        if work > _WORK_BETWEEN_YIELDS:
            work = 0
            yield

    targets = targets or fallback_targets
    blocks = [cell for cell in position.movable[team] if position.cells[cell] >= BLOCK]
    if not (blocks and targets):
        return None
    choices = []
    for target, block in islice(product(targets, blocks), _MOST_SETUPS_COMPARED):
        slides, start = targets[target]
        choices.append((slides + _distance(position, block, target), block, target, start))
        if len(choices) % _SETUPS_BETWEEN_YIELDS == 0:
            yield
    _, block, target, start = min(choices)
    return first_slide_to.get(start) or _Setup(block, target)


def _distance(position: Board, one: int, other: int) -> int:
    """How many moves a block needs between two cells, if nothing is in its way."""
    x, y = position.point(one)
    other_x, other_y = position.point(other)
    return abs(x - other_x) + abs(y - other_y)
