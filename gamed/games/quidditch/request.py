"""What a client asks for: a match, a forecast, or an opponent for its team."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, StrictBool

from gamed.core.settings import Model
from gamed.core.steps import Steps, complete
from gamed.games.quidditch.checking import Faults, Whole
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.syntax import DEPTH, decoding
from gamed.games.quidditch.teams import Team, checking_team
from gamed.wording import Where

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
    faults = Faults()
    request = Request(())
    if isinstance(data, list):
        request = Request((yield from _checking_match(data, (), faults)))
    elif "team" in keys and "match" not in keys:
        if single := faults.validate(_ForOpponent, data, ()):
            team = yield from checking_team(single.team, ("team",), faults)
            request = Request((team,), metadata=single.metadata)
    elif keys and not keys & {"chaser", "seeker"}:
        if given := faults.validate(_ForMatch, data, ()):
            teams = yield from _checking_match(given.match, ("match",), faults)
            request = replace(Request(teams), **given.model_dump(exclude={"match"}))
    else:
        faults.add((), f"this is a team on its own; {_FORMS}" if keys else _FORMS)
    faults.check()
    return request


def pairing(home: Team, guest: Team) -> Request:
    """A request for a match between two checked teams. Raises ValueError if they share a name."""
    faults = Faults()
    _compare(home, guest, (), faults)
    faults.check()
    return Request((home, guest))


def _checking_match(data: Any, where: Where, faults: Faults) -> Steps[tuple[Team, ...]]:
    if not isinstance(data, list) or len(data) != 2:
        count = f", and this one has {len(data)}" if isinstance(data, list) else ""
        faults.add(where, f"a match is a list of two teams{count}")
        return ()
    home = yield from checking_team(data[0], (*where, 0), faults)
    guest = yield from checking_team(data[1], (*where, 1), faults)
    if home and guest:
        _compare(home, guest, (*where, 1, "Name"), faults)
    return home, guest


def _compare(home: Team, guest: Team, where: Where, faults: Faults) -> None:
    if home["Name"] == guest["Name"]:
        faults.add(where, f"both teams have the name {home['Name']}; they need different ones")
