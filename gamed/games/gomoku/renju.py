"""The moves that renju forbids to black.

Unless it makes exactly five, a black stone may not make an overline, two fours or two threes.

- An *overline* is six or more in a row.
- A *four* is one stone short of exactly five.
- A *straight four* is four in a row that a stone at either end would make exactly five.
- A *three* is one stone short of a straight four. That further stone must itself be allowed, and
  make no five, so judging one move can mean judging others that would follow it.
"""

from collections.abc import Sequence

from gamed.games.gomoku.grid import BLACK, EMPTY

OVERLINE, DOUBLE_FOUR, DOUBLE_THREE = "an overline", "a double four", "a double three"
_FIVE = "five"

_ONE_IF_BLACK = bytes(content == BLACK for content in range(256))
# A pattern needs two black stones nearby in each of two directions, or four in one.
_PROMISE_OF_COUNT = bytes(min(count // 2, 2) for count in range(256))


def forbidden_pattern(board: bytearray, steps: Sequence[int], cell: int) -> str | None:
    """The pattern that forbids a black stone on this empty cell, if any."""
    pattern = _pattern_made(board, steps, cell)
    return None if pattern is _FIVE else pattern


def forbidden_cells(board: bytearray, steps: Sequence[int]) -> list[int]:
    """Every cell on which black may not play."""
    # A number with one byte for each cell can be shifted and added to count along every row at
    # once. That finds the few cells with enough black stones near them to be worth judging.
    black = int.from_bytes(board.translate(_ONE_IF_BLACK), "little")
    promise = 0
    for step in steps:
        shifts = (8 * step * distance for distance in range(1, 5))
        nearby = sum((black << shift) + (black >> shift) for shift in shifts)
        counts = nearby.to_bytes(len(board) + 4 * step, "little")[: len(board)]
        promise += int.from_bytes(counts.translate(_PROMISE_OF_COUNT), "little")
    return [
        cell
        for cell, total in enumerate(promise.to_bytes(len(board), "little"))
        if total >= 2 and board[cell] == EMPTY and forbidden_pattern(board, steps, cell)
    ]


def _pattern_made(board: bytearray, steps: Sequence[int], cell: int) -> str | None:
    """What a black stone on this empty cell would make: five, a forbidden pattern, or neither."""
    nearby = [_count_nearby(board, cell, step) for step in steps]
    if max(nearby) < 4 and sum(stones >= 2 for stones in nearby) < 2:
        return None  # Most moves have too few stones near them to make any pattern.
    board[cell] = BLACK
    try:
        rows = [_row_through(board, cell, step) for step in steps]
        lengths = [length for length, _ in rows]
        if 5 in lengths:
            return _FIVE
        if max(lengths) > 5:
            return OVERLINE
        fours = 0
        threes = []
        for step, (length, ends) in zip(steps, rows, strict=True):
            five_cells, straight_four_cells = _extensions(board, ends, step)
            if five_cells:
                # The two ends of a straight four count as one four.
                fours += 1 if length == 4 else len(five_cells)
            elif straight_four_cells:
                threes.append(straight_four_cells)
        if fours > 1:
            return DOUBLE_FOUR
        return DOUBLE_THREE if _has_two_threes(board, steps, threes) else None
    finally:
        board[cell] = EMPTY


def _count_nearby(board: bytearray, cell: int, step: int) -> int:
    """Count the black stones within four steps. Any beyond the wall make the count too high."""
    first = cell - 4 * step
    if first < 0:
        first = cell % step
    return board[first : cell + 5 * step : step].count(BLACK)


def _row_through(board: bytearray, cell: int, step: int) -> tuple[int, list[int]]:
    """The length of the row that a black stone here is part of, and the empty cells at its ends."""
    before, after = cell - step, cell + step
    while board[before] == BLACK:
        before -= step
    while board[after] == BLACK:
        after += step
    return (after - before) // step - 1, [end for end in (before, after) if board[end] == EMPTY]


def _extensions(board: bytearray, ends: list[int], step: int) -> tuple[list[int], list[int]]:
    """Of a row's empty ends, those where a stone makes five, and those for a straight four."""
    five_cells, straight_four_cells = [], []
    for end in ends:
        length, new_ends = _row_through(board, end, step)
        if length == 5:
            five_cells.append(end)
        elif length == 4 and _is_straight(board, new_ends, step):
            straight_four_cells.append(end)
    return five_cells, straight_four_cells


def _is_straight(board: bytearray, ends: list[int], step: int) -> bool:
    """Whether four in a row with these empty ends would be exactly five with either of them."""
    return len(ends) == 2 and BLACK not in (board[ends[0] - step], board[ends[1] + step])


def _has_two_threes(board: bytearray, steps: Sequence[int], threes: list[list[int]]) -> bool:
    """Whether two of these threes count. Each is given as the cells that make it a straight four.

    Judging a cell recurses, so this stops as soon as the answer is certain.
    """
    needed = 2
    for judged, cells in enumerate(threes):
        if len(threes) - judged < needed:
            return False
        if any(_pattern_made(board, steps, cell) is None for cell in cells):
            needed -= 1
            if needed == 0:
                return True
    return False
