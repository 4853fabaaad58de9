"""The settings of a Glisser arena, and the checks that a custom board can be played."""

from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator

from gamed.core.settings import OptionalDuration, Settings, TimeLimit
from gamed.games.glisser.notation import Layout, read_board, write_board
from gamed.games.glisser.position import TEAMS, Board, opposite, teams_of

STANDARD_BOARDS = {
    2: (
        "1Pa1Pa1PaGDaGDaPa1Pa1Pa1/5Ba2Ba5/14/5Bd2Bd5/14/14/14/"
        "14/14/14/5Ba2Ba5/14/5Bd2Bd5/1Pd1Pd1PdGUdGUdPd1Pd1Pd1"
    ),
    4: (
        "1Pa1Pa1PaGDaGDaPa1Pa1Pa1/Pb4Ba2Ba4Pc/14/Pb4Bd2Bd4Pc/14/PbBb1Bc6Bb1BcPc/GRb12GLc/"
        "GRb12GLc/PbBb1Bc6Bb1BcPc/14/Pb4Ba2Ba4Pc/14/Pb4Bd2Bd4Pc/1Pd1Pd1PdGUdGUdPd1Pd1Pd1"
    ),
}


class GlisserSettings(Settings):
    """The keys that Glisser adds to an arena's settings. docs/glisser.md describes them."""

    players: int = 2
    move_time: TimeLimit = 30.0
    max_turns: Annotated[int, Field(ge=1, le=1_000_000)] = 200
    auto_join: OptionalDuration = 10.0
    vocabulary: Literal["current", "draft"] = "current"
    board: str | None = None

    @field_validator("players")
    @classmethod
    def _check_players(cls, players: int) -> int:
        if players not in STANDARD_BOARDS:
            raise ValueError("should be 2 or 4")
        return players

    @field_validator("board")
    @classmethod
    def _check_board(cls, board: str | None, info: ValidationInfo) -> str | None:
        if board is None:
            return None
        layout = read_board(board)
        if "players" in info.data:  # It is missing if it failed its own check.
            _check_start(layout, info.data["players"])
        return write_board(layout)

    def seats(self) -> tuple[int, int]:
        return self.players, self.players

    def most_turns(self, seats: int) -> float:
        return self.max_turns * seats

    def start_layout(self) -> Layout:
        return read_board(self.board or STANDARD_BOARDS[self.players])

    def for_players(self, players: int) -> Self:
        """Adapt these settings to a table of this size. A custom board is for its size alone."""
        if players == self.players:
            return self
        return self.model_copy(update={"players": players, "board": None})


def _check_start(layout: Layout, players: int) -> None:
    """Raise ValueError unless this many teams can play a match on this board."""
    teams = teams_of(players)
    for y, x, kind, letter, _ in layout.objects:
        if kind == "piece" and TEAMS.index(letter) not in teams:
            raise ValueError(
                f"has a piece of team {letter} at x={x}, y={y}, but two players are A and D; "
                "remove it, or set players: 4"
            )
    position = Board(layout)
    scorers = {team for team, _ in position.entrances.values()}
    for team in teams:
        letter, defender = TEAMS[team], TEAMS[opposite(team)].lower()
        if not position.pieces_left[team]:
            raise ValueError(f"has no piece of team {letter}; add one, as P{letter.lower()}")
        if team not in scorers:
            raise ValueError(
                f"has no goal for team {letter} to score in; add one, such as GU{defender}"
            )
    if not any(map(position.can_move, teams)):
        raise ValueError("leaves no team a legal move; put an empty cell beside a piece")
