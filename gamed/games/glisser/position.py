"""What stands where on a Glisser board, and how it may move. `rules` knows whose turn it is.

The board is one flat array with an edge round it, so that a slide needs no bounds check. A *cell*
is an index into that array, and a *step* is the difference between two neighbouring cells. A
goal's *mouth* is the cell in front of its open side.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Self

from gamed.core.rules import Move
from gamed.games.glisser.notation import DIRECTIONS, BoardObject, Layout, read_move, write_move
from gamed.util.copying import shallow_copy

TEAMS = "ACDB"
"""The teams' letters, clockwise from the top. A team's number is its index here."""

# What a cell can hold. EMPTY is 0, so a cell's content is true if it would stop a slide.
EMPTY, EDGE, GOAL = range(3)
# A cell with a piece or a block holds one of these plus the number of its team.
PIECE, BLOCK = 4, 8
_TEAM_MASK = 3


def opposite(team: int) -> int:
    """The team across the board, in whose goals this one scores."""
    return (team + 2) % len(TEAMS)


def teams_of(players: int) -> tuple[int, ...]:
    """Each seat's team, in a match of this many players."""
    return (0, 2) if players == 2 else (0, 1, 2, 3)


@lru_cache(maxsize=1 << 16)
def start_and_step(move: Move, width: int, height: int) -> tuple[int, int]:
    """The cell that a move starts from, and its step. Raises ValueError for a bad move."""
    x, y, direction = read_move(move)
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError(
            f"{x},{y} is off the board, where x runs from 0 to {width - 1} and y to {height - 1}"
        )
    across, down = DIRECTIONS[direction]
    return (y + 1) * (width + 1) + x + 1, down * (width + 1) + across


_written_move = lru_cache(maxsize=1 << 16)(write_move)


class Board:
    """The objects on a Glisser board, which can be asked for their moves, and moved."""

    def __init__(self, layout: Layout) -> None:
        self.width, self.height = layout.width, layout.height
        stride = self.width + 1
        self.steps = {down * stride + across: name for name, (across, down) in DIRECTIONS.items()}
        """The four steps, each with the letter of its direction."""
        edge = bytearray([EDGE])
        self.cells = edge * stride + (edge + bytes(self.width)) * self.height + edge * stride
        self.movable: list[dict[int, int]] = [{} for _ in TEAMS]
        """For each team, the ids of its pieces and blocks by cell. The latest to move is last."""
        self.pieces_left = [0 for _ in TEAMS]
        """For each team, how many pieces it has on the board. One with none is not playing."""
        self.goals = [item for item in layout.objects if item.kind == "goal"]
        self.entrances: dict[int, tuple[int, int]] = {}
        """For each goal's cell, the team that scores in it, and the step that enters it."""
        inward_steps = {name: -step for step, name in self.steps.items()}
        for object_id, (y, x, kind, letter, opens) in enumerate(layout.objects):
            cell, team = self.cell(x, y), TEAMS.index(letter)
            if kind == "goal":
                self.cells[cell] = GOAL
                self.entrances[cell] = opposite(team), inward_steps[opens]
                continue
            self.movable[team][cell] = object_id
            if kind == "piece":
                self.cells[cell] = PIECE + team
                self.pieces_left[team] += 1
            else:
                self.cells[cell] = BLOCK + team

        self._mouths: list[list[int]] = [[] for _ in TEAMS]
        """For each team, the mouths that it can score through."""
        self._teams_by_mouth: dict[int, list[int]] = {}
        for goal, (team, step) in self.entrances.items():
            mouth = goal - step
            if self.cells[mouth] not in (EDGE, GOAL):
                self._mouths[team].append(mouth)
                self._teams_by_mouth.setdefault(mouth, []).append(team)
        self._leads_to_mouth = {step: self._cells_leading_to_a_mouth(step) for step in self.steps}
        """For each step, the cells from which a slide that way could end in a mouth."""

    def copy(self) -> Self:
        other = shallow_copy(self)
        other.cells, other.pieces_left = self.cells.copy(), self.pieces_left.copy()
        other.movable = [ids_by_cell.copy() for ids_by_cell in self.movable]
        return other

    def _cells_leading_to_a_mouth(self, step: int) -> set[int]:
        found: set[int] = set()
        for cell in self._teams_by_mouth:
            while self.cells[cell] != EDGE and cell not in found:
                found.add(cell)
                cell -= step
        return found

    def destination(self, start: int, step: int) -> int:
        """Where an object would end up: in a goal if it scores, and at `start` if it is stuck."""
        cells = self.cells
        content, ahead = cells[start], start + step
        if content >= BLOCK:
            return start if cells[ahead] else ahead
        while not cells[ahead]:
            ahead += step
        if cells[ahead] == GOAL and self.entrances[ahead] == (content - PIECE, step):
            return ahead
        return ahead - step

    def team_sealed_by(self, start: int, end: int) -> int | None:
        """The team that this move would leave with no mouth to score through, if there is one."""
        if end not in self._teams_by_mouth:
            return None
        moving_team = self.cells[start] & _TEAM_MASK
        for team in self._teams_by_mouth[end]:
            is_rival = team != moving_team and self.pieces_left[team]
            if is_rival and not self._keeps_a_mouth(team, start, end):
                return team
        return None

    def _keeps_a_mouth(self, team: int, start: int, end: int) -> bool:
        """Whether, after another team's move, a mouth of this one is empty or holds its object."""
        for mouth in self._mouths[team]:
            content = self.cells[mouth]
            if mouth != end and (mouth == start or not content or content & _TEAM_MASK == team):
                return True
        return False

    def moves_from(self, start: int) -> Iterator[tuple[int, int, int]]:
        """The start, step and end of each legal move of one object."""
        for step in self.steps:
            end = self.destination(start, step)
            if end != start and self.team_sealed_by(start, end) is None:
                yield start, step, end

    def moves(self, team: int) -> Iterator[tuple[int, int, int]]:
        """The start, step and end of each legal move of a team."""
        for start in self.movable[team]:
            yield from self.moves_from(start)

    def can_move(self, team: int) -> bool:
        # This runs on every turn, so it first looks for a move that is legal wherever it ends: one
        # that has room and can't reach a mouth. The object that moved last usually has such a move.
        cells, leads_to_mouth = self.cells, self._leads_to_mouth
        for start in reversed(self.movable[team]):
            for step in self.steps:
                if not cells[start + step] and start + step not in leads_to_mouth[step]:
                    return True
        return any(self.moves(team))

    def move_object(self, start: int, end: int) -> int:
        """Move an object to its `destination`, or off the board if it scores. Return its id."""
        cells = self.cells
        content = cells[start]
        cells[start] = EMPTY
        team = content & _TEAM_MASK
        object_id = self.movable[team].pop(start)
        if cells[end] == GOAL:
            self.pieces_left[team] -= 1
        else:
            cells[end] = content
            self.movable[team][end] = object_id
        return object_id

    def remove_team(self, team: int) -> None:
        """Take a team's pieces and blocks away. Its goals stay, for its opposite to score in."""
        for cell in self.movable[team]:
            self.cells[cell] = EMPTY
        self.movable[team].clear()
        self.pieces_left[team] = 0

    def cell(self, x: int, y: int) -> int:
        return (y + 1) * (self.width + 1) + x + 1

    def point(self, cell: int) -> tuple[int, int]:
        """The x and y of a cell."""
        y, x = divmod(cell - 1, self.width + 1)
        return x, y - 1

    def move_text(self, start: int, step: int) -> Move:
        return _written_move(*self.point(start), self.steps[step])

    def object_at(self, cell: int) -> BoardObject:
        """The piece or block in this cell."""
        content = self.cells[cell]
        x, y = self.point(cell)
        return BoardObject(
            y, x, "block" if content >= BLOCK else "piece", TEAMS[content & _TEAM_MASK]
        )

    def layout(self) -> Layout:
        movable = [self.object_at(cell) for cells in self.movable for cell in cells]
        return Layout(self.width, self.height, tuple(sorted(self.goals + movable)))
