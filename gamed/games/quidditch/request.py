"""What a client asks for: a match, a forecast, or an opponent for its team."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, StrictBool

from gamed.core.settings import Model
from gamed.core.steps import Steps, complete
from gamed.games.quidditch.checking import RequestProblems, Whole
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.syntax import DEPTH, decoding
from gamed.games.quidditch.teams import Team, checking_team
from gamed.util.wording import Where

MOST_RUNS = 100_000
LARGEST_SEED = 2**128 - 1

_FORMS = 'expected a list of two teams, {"match": [two teams], ...} or {"team": {...}}'


@dataclass(frozen=True)
class Request:
    """An option that is None is left to the arena's settings."""

    teams: tuple[Team, ...]
    """Two, or one that wants an opponent."""
    weather: bool | None = None
    single_roles: bool | None = None
    metadata: bool | None = None
    seed: int | None = None
    runs: int = 1

    def settings(self, usual: QuidditchSettings) -> QuidditchSettings:
        options = {key: getattr(self, key) for key in ("weather", "single_roles", "metadata")}
        return usual.model_copy(update={k: v for k, v in options.items() if v is not None})


class _ForMatch(Model):
    match: Any
    weather: StrictBool | None = None
    metadata: StrictBool | None = None
    single_roles: StrictBool | None = None
    seed: Annotated[Whole, Field(ge=0, le=LARGEST_SEED)] | None = None
    runs: Annotated[Whole, Field(ge=1, le=MOST_RUNS)] = 1


class _ForOpponent(Model):
    """One side doesn't get to choose the terms."""

    team: Any
    metadata: StrictBool | None = None


def parse_request(text: str, depth: int = DEPTH) -> Request:
    """Raises ValueError, whose text gives the line or the path of each fault."""
    return complete(parsing_request(text, depth))


def parsing_request(text: str, depth: int = DEPTH) -> Steps[Request]:
    data = yield from decoding(text, depth)
    keys = {key.lower() for key in data} if isinstance(data, dict) else set()
    problems = RequestProblems()
    request = Request(())
    if isinstance(data, list):
        request = Request((yield from _checking_match(data, (), problems)))
    elif "team" in keys and "match" not in keys:
        if single := problems.validate(_ForOpponent, data, ()):
            team = yield from checking_team(single.team, ("team",), problems)
            request = Request((team,), metadata=single.metadata)
    elif keys and not keys & {"chaser", "seeker"}:
        if given := problems.validate(_ForMatch, data, ()):
            teams = yield from _checking_match(given.match, ("match",), problems)
            request = replace(Request(teams), **given.model_dump(exclude={"match"}))
    else:
        problems.add_problem((), f"this is a team on its own; {_FORMS}" if keys else _FORMS)
    problems.check()
    return request


def pairing(home: Team, guest: Team) -> Request:
    """A request for a match between two checked teams. Raises ValueError if they share a name."""
    problems = RequestProblems()
    _compare(home, guest, (), problems)
    problems.check()
    return Request((home, guest))


def _checking_match(data: Any, where: Where, problems: RequestProblems) -> Steps[tuple[Team, ...]]:
    if not isinstance(data, list) or len(data) != 2:
        count = f", and this one has {len(data)}" if isinstance(data, list) else ""
        problems.add_problem(where, f"a match is a list of two teams{count}")
        return ()
    home = yield from checking_team(data[0], (*where, 0), problems)
    guest = yield from checking_team(data[1], (*where, 1), problems)
    if home and guest:
        _compare(home, guest, (*where, 1, "Name"), problems)
    return home, guest


def _compare(home: Team, guest: Team, where: Where, problems: RequestProblems) -> None:
    if home["Name"] == guest["Name"]:
        problems.add_problem(
            where, f"both teams have the name {home['Name']}; they need different ones"
        )
