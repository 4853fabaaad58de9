"""Quidditch as the match loop sees it: a game in which nobody is ever asked for a move."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NotRequired, TypedDict

from gamed.core.rules import Chance, Move, Moves, Standing, ranks
from gamed.games.quidditch import commentary
from gamed.games.quidditch.rolls import ROLLS_IN_A_TURN, THROWS, Lineup, Roll, Simulation
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.teams import ROLES, Team, squad
from gamed.util.json_types import JsonObject
from gamed.util.text import unique_name


class QuidditchResult(TypedDict):
    """The reply to a request for one match. docs/quidditch.md calls it the Result object."""

    ending_team: str | None
    game_turns: int
    score: dict[str, int]
    start_team: str
    weather: int
    player_results: NotRequired[dict[str, dict[str, list[int]]]]
    """By team and member, the outcome of each of that member's rolls."""


class Quidditch(Simulation):
    """A position of Quidditch. It keeps every roll, for the commentary and the result."""

    def __init__(self, settings: QuidditchSettings, teams: Sequence[Team], chance: Chance) -> None:
        super().__init__(Lineup(teams, settings), partial(chance, len(THROWS)))
        home, guest = teams
        # The result is keyed by team name, so the names must differ however the teams were paired.
        self.names = [home["Name"], unique_name(guest["Name"], lambda name: name == home["Name"])]
        self.teams = [home, guest | {"Name": self.names[1]}]
        self.rolls: list[Roll] = []

    def movers(self) -> tuple[()]:
        return ()

    def check(self, seat: int, move: Move) -> str | None:
        return "Quidditch has no moves"

    def play(self, moves: Moves) -> None:
        self.advance(1, self.rolls)

    def standings(self) -> list[Standing]:
        standings = []
        for seat, rank in enumerate(ranks(self.scores)):
            score, other_score = self.scores[seat], self.scores[1 - seat]
            if score == other_score:
                reason = "draw"
            elif score > other_score:
                reason = "won"
            else:
                reason = "lost"
            snitch = ", with the snitch" if seat == self.catcher else ""
            standings.append(Standing(rank, reason, f"{score} to {other_score}{snitch}"))
        return standings

    def result(self, metadata: bool = False) -> QuidditchResult:
        result: QuidditchResult = {
            "ending_team": None if self.catcher is None else self.names[self.catcher],
            "game_turns": self.turn,
            "score": dict(zip(self.names, self.scores, strict=True)),
            "start_team": self.names[self.starter],
            "weather": self.weather,
        }
        if metadata:
            result["player_results"] = self._player_results()
        return result

    def commentary(self) -> Iterator[str]:
        return commentary.narrate(self, self.teams, self.rolls)

    def view(self) -> JsonObject:
        """The rolls are those of the last turn. `starter`, `catcher` and `seat` index `teams`."""
        return {
            "teams": self.names[:],
            "scores": list(self.scores),
            "streaks": self.streaks[:],
            "weather": self.weather,
            "turn": self.turn,
            "starter": self.starter,
            "catcher": self.catcher,
            "rolls": [
                {
                    "seat": roll.seat,
                    "role": roll.role,
                    "name": commentary.roller_name(roll, self.teams),
                    "dice": list(THROWS[roll.throw]),
                    "total": roll.total,
                    "outcome": roll.outcome,
                    "scores": list(roll.scores),
                    "line": commentary.roll_line(roll, self.teams),
                }
                for roll in self.rolls[ROLLS_IN_A_TURN * (self.turn - 1) :]
            ],
        }

    def _player_results(self) -> dict[str, dict[str, list[int]]]:
        outcomes: list[dict[str, list[int]]] = [
            {member["Name"]: [] for role in ROLES for member in squad(team, role)}
            for team in self.teams
        ]
        for roll in self.rolls:
            outcomes[roll.seat][commentary.roller_name(roll, self.teams)].append(roll.outcome)
        return dict(zip(self.names, outcomes, strict=True))
