"""The rules of Glisser: teams move in turn, and the first to score every piece wins.

Seats are in the order of play. `position` knows how objects move. This module knows whose turn it
is, who is out and how a match ends. A team that has no legal move is never asked for one: `play`
passes the turn straight on to the next team that has.
"""

from collections.abc import Hashable, Sequence
from typing import Self

from gamed.core.rules import ABSENT, Chance, Move, Moves, Standing, ranks
from gamed.games.glisser.position import GOAL, TEAMS, Board, start_and_step, teams_of
from gamed.games.glisser.settings import GlisserSettings
from gamed.util.copying import shallow_copy
from gamed.util.json_types import JsonObject

# A move with what it does: the seat, the move's text, the object's id, and its start and end cells.
# One is made on every turn, so it is a plain tuple.
MoveDetails = tuple[int, Move, int, int, int]


class Glisser:
    """A position of Glisser. `gamed.core.rules.Rules` describes the methods that a match calls."""

    def __init__(
        self,
        settings: GlisserSettings,
        entries: Sequence[object] = (),
        chance: Chance | None = None,
    ) -> None:
        self.position = Board(settings.start_layout())
        self.teams = teams_of(settings.players)
        """Each seat's team, as a number."""
        self.letters = [TEAMS[team] for team in self.teams]
        """Each seat's team, as a letter."""
        self.max_turns = settings.max_turns
        self.turn = 1
        """The mover's own count of turns, from 1 to `max_turns`."""
        self.mover = 0
        self.scores = [0] * settings.players
        self.out: list[int] = []
        """The seats that have dropped out, the earliest first."""
        self.skipped: tuple[int, ...] = ()
        """The seats that were passed over after the last turn, because they had no legal move."""
        self.last_move: MoveDetails | None = None
        """The last turn's move. It is None if that turn was only a team's dropping out."""
        self.over = False
        self.winner: int | None = None
        self._checked: tuple[Move, int, int] | None = None
        """The last move to pass `check`, with its start and end, so `play` need not slide it."""
        self._find_mover(0)

    def set_up(self, board: Board, mover: int, turn: int, scores: list[int]) -> None:
        """Make this a position from the middle of a match. A team with nothing left is out."""
        self.position, self.turn, self.scores = board, turn, scores
        self.out = [seat for seat, team in enumerate(self.teams) if not board.movable[team]]
        playing = self._seats_in_play()
        finished = [seat for seat in playing if not board.pieces_left[self.teams[seat]]]
        self.over = bool(finished) or len(playing) == 1
        if self.over:
            self.winner, self.skipped = (finished or playing)[0], ()
        else:
            self._find_mover(mover)

    def copy(self) -> Self:
        other = shallow_copy(self)
        other.position, other.scores, other.out = self.position.copy(), self.scores[:], self.out[:]
        return other

    def key(self) -> Hashable:
        """All that the rest of the match depends on, but for its settings."""
        return bytes(self.position.cells), self.mover, self.turn, self.over, *self.out

    def legal_moves(self, seat: int) -> list[Move]:
        """In the reading order of the objects, and for each of them up, down, left and right."""
        position = self.position
        return [
            position.move_text(start, step)
            for cell in sorted(position.movable[self.teams[seat]])
            for start, step, _ in position.moves_from(cell)
        ]

    def movers(self) -> tuple[int]:
        return (self.mover,)

    def check(self, seat: int, move: Move) -> str | None:
        position = self.position
        try:
            start, step = start_and_step(move, position.width, position.height)
        except ValueError as error:
            return str(error)
        if start not in position.movable[self.teams[seat]]:
            return f"{self._describe(start)}; move a piece or a block of team {self.letters[seat]}"
        end = position.destination(start, step)
        if end == start:
            return f"{move} goes nowhere: {self._describe(start + step)}"
        sealed = position.team_sealed_by(start, end)
        if sealed is not None:
            x, y = position.point(end)
            return f"{move} would fill {x},{y}, the last mouth that team {TEAMS[sealed]} can use"
        self._checked = move, start, end
        return None

    def play(self, moves: Moves) -> None:
        next_seat = self.mover
        self.last_move = None
        # The move comes before any dropping out, because it was checked on the full board.
        move = moves.get(self.mover)
        if move:
            self._make_move(self.mover, move)
            next_seat += 1
        self._checked = None
        if not move or len(moves) > 1:
            self._drop_out([seat for seat in moves if moves[seat] is None])
        if self.winner is None:
            self._find_mover(next_seat)
        else:
            self.over, self.skipped = True, ()

    def _make_move(self, seat: int, move: Move) -> None:
        position = self.position
        if self._checked and self._checked[0] == move:
            _, start, end = self._checked
        else:
            start, step = start_and_step(move, position.width, position.height)
            end = position.destination(start, step)
        object_id = position.move_object(start, end)
        self.last_move = seat, move, object_id, start, end
        if position.cells[end] == GOAL:
            self.scores[seat] += 1
            if not position.pieces_left[self.teams[seat]]:
                self.winner = seat

    def _drop_out(self, seats: list[int]) -> None:
        """Put these seats out, in order. The last team in play is never put out, and wins."""
        for seat in seats:
            if len(self._seats_in_play()) > 1 and seat not in self.out:
                self.out.append(seat)
                self.position.remove_team(self.teams[seat])
        playing = self._seats_in_play()
        if len(playing) == 1:
            self.winner = playing[0]

    def _find_mover(self, seat: int) -> None:
        """Give the turn to the first seat from this one on that can move, or end the match."""
        self.skipped = ()
        teams = self.teams
        for _ in teams:
            if seat == len(teams):
                if self.turn == self.max_turns:
                    break
                seat = 0
                self.turn += 1
            if self.position.can_move(teams[seat]):
                self.mover = seat
                return
            if seat not in self.out:
                self.skipped += (seat,)
            seat += 1
        # The last turn has been played, or nobody can move and every turn left would be skipped.
        self.over, self.turn = True, self.max_turns
        best = max(self.scores[seat] for seat in self._seats_in_play())
        leaders = [seat for seat in self._seats_in_play() if self.scores[seat] == best]
        self.winner = leaders[0] if len(leaders) == 1 else None

    def _seats_in_play(self) -> list[int]:
        return [seat for seat in range(len(self.teams)) if seat not in self.out]

    def _describe(self, cell: int) -> str:
        """Say what is in a cell, to explain why a move is illegal."""
        position = self.position
        x, y = position.point(cell)
        if not (0 <= x < position.width and 0 <= y < position.height):
            return "the edge is in the way"
        if not position.cells[cell]:
            return f"{x},{y} is empty"
        if position.cells[cell] == GOAL:
            scorer, step = position.entrances[cell]
            direction = position.steps[step]
            return f"{x},{y} is a goal, for a piece of team {TEAMS[scorer]} that slides {direction}"
        item = position.object_at(cell)
        return f"{x},{y} holds a {item.kind} of team {item.team}"

    def standings(self) -> list[Standing]:
        by_seat = ranks([self._ranking_key(seat) for seat in range(len(self.teams))])
        return [self._standing(seat, rank) for seat, rank in enumerate(by_seat)]

    def _ranking_key(self, seat: int) -> tuple[int, int]:
        """The winner ranks highest, then the rest by score, then those out by when they left."""
        if seat in self.out:
            return 0, self.out.index(seat)
        if seat == self.winner:
            return 2, 0
        return 1, self.scores[seat]

    def _standing(self, seat: int, rank: int) -> Standing:
        if seat in self.out:
            return Standing(rank, ABSENT, "")
        score, left = self.scores[seat], self.position.pieces_left[self.teams[seat]]
        detail = f"team {self.letters[seat]} scored {score} of {score + left}"
        in_play = self._seats_in_play()
        if left and len(in_play) == 1:
            detail += ", and was the last team left"
        elif all(self.position.pieces_left[self.teams[other]] for other in in_play):
            detail += f" by turn {self.max_turns}, the last"
        if seat == self.winner:
            return Standing(rank, "won", detail)
        return Standing(rank, "draw" if rank == 1 else "lost", detail)

    def view(self) -> JsonObject:
        position = self.position
        return {
            "width": position.width,
            "height": position.height,
            "objects": self._view_objects(),
            "goals": [
                {"team": goal.team, "opens": goal.opens, "x": goal.x, "y": goal.y}
                for goal in position.goals
            ],
            "seats": [
                {
                    "team": TEAMS[team],
                    "score": self.scores[seat],
                    "pieces": position.pieces_left[team],
                    "out": seat in self.out,
                }
                for seat, team in enumerate(self.teams)
            ],
            "turn": self.turn,
            "max_turns": self.max_turns,
            "mover": None if self.over else self.mover,
            "winner": self.winner,
            "skipped": list(self.skipped),
            "last": self._view_move(*self.last_move) if self.last_move else None,
            "legal": [] if self.over else self._view_legal_moves(),
        }

    def _view_objects(self) -> list[JsonObject]:
        """The pieces and blocks, in the order of their ids."""
        objects = {
            object_id: self.position.object_at(cell)
            for ids_by_cell in self.position.movable
            for cell, object_id in ids_by_cell.items()
        }
        return [
            {"id": object_id, "kind": item.kind, "team": item.team, "x": item.x, "y": item.y}
            for object_id, item in sorted(objects.items())
        ]

    def _view_legal_moves(self) -> list[JsonObject]:
        position, team = self.position, self.teams[self.mover]
        ids = position.movable[team]
        return [
            self._view_move(self.mover, position.move_text(start, step), ids[start], start, end)
            for start, step, end in position.moves(team)
        ]

    def _view_move(self, seat: int, move: Move, object_id: int, start: int, end: int) -> JsonObject:
        position = self.position
        return {
            "seat": seat,
            "move": move,
            "id": object_id,
            "from": position.point(start),
            "to": position.point(end),
            "scores": position.cells[end] == GOAL,
        }
