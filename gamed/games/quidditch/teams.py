"""Teams: from what a person wrote to the JSON data that the rules take."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from pydantic import AfterValidator, Field

from gamed.core.settings import Model
from gamed.core.steps import Steps, complete
from gamed.games.quidditch.checking import RequestProblems, Whole
from gamed.games.quidditch.syntax import decoding
from gamed.util.files import read_text
from gamed.util.text import clean_name, unique_name
from gamed.util.wording import Where

Role = Literal["Chaser", "Beater", "Keeper", "Seeker"]
ROLES: tuple[Role, ...] = ("Chaser", "Beater", "Keeper", "Seeker")

# One Chaser and one Beater roll in a turn, and by default a match has at most this many turns.
LARGEST_SQUAD = 1000


class Member(TypedDict):
    """A Player object. In the daemon's terms the player is the whole team."""

    Name: str
    base: int
    mod: int
    temp: int
    streak: NotRequired[int]


class Team(TypedDict):
    """A checked Team object, with nothing left out, and no two members of one name."""

    Name: str
    Chaser: list[Member]
    Beater: list[Member]
    Keeper: Member
    Seeker: Member


def squad(team: Team, role: Role) -> list[Member]:
    members = team[role]
    return members if isinstance(members, list) else [members]


_Modifier = Annotated[Whole, Field(ge=-1_000_000, le=1_000_000)]


def _base(base: int) -> int:
    if not -2 <= base <= 3:
        raise ValueError("should be from -2 to 3")
    return base


def _team_name(name: str) -> str:
    if name := clean_name(name):
        return name
    raise ValueError("needs 1 to 64 printable characters")


def _filled(members: Any) -> Any:
    if not members or not isinstance(members, list):
        raise ValueError('should be a list of at least one player, such as [{"base": 1}]')
    if len(members) > LARGEST_SQUAD:
        raise ValueError(f"has {len(members):,} players, and a squad may have {LARGEST_SQUAD:,}")
    return members


class _Member(Model):
    Name: str | None = None
    base: Annotated[Whole, AfterValidator(_base)]
    mod: _Modifier = 0
    temp: _Modifier = 0
    streak: Any = None


class _Seeker(_Member):
    streak: _Modifier = 0


class _Team(Model):
    """Its members are checked one by one, since there may be thousands."""

    Name: Annotated[str, AfterValidator(_team_name)]
    Chaser: Annotated[Any, AfterValidator(_filled)]
    Beater: Annotated[Any, AfterValidator(_filled)]
    Keeper: Any
    Seeker: Any


_MEMBERS_IN_A_STEP = 25


def checking_team(data: Any, where: Where, problems: RequestProblems) -> Steps[Team]:
    """What it returns is fit for use only if `problems` then has none."""
    team: Any = {}
    all_players: list[Member] = []
    if given := problems.validate(_Team, data, where):
        team["Name"] = given.Name
        for role in ("Chaser", "Beater"):
            team[role] = []
            for at, member in enumerate(getattr(given, role)):
                team[role].append(_member(_Member, member, (*where, role, at), problems))
                if not (at + 1) % _MEMBERS_IN_A_STEP:
                    yield
            all_players += team[role]
        for role, model in (("Keeper", _Member), ("Seeker", _Seeker)):
            team[role] = _member(model, getattr(given, role), (*where, role), problems)
            all_players.append(team[role])
    yield from _tell_apart(all_players)
    checked: Team = team
    return checked


def _member(model: type[_Member], data: Any, where: Where, problems: RequestProblems) -> Member:
    given = problems.validate(model, data, where) or model(base=0)
    unnamed = f"{where[-2]}{where[-1]}" if isinstance(where[-1], int) else where[-1]
    name = (given.Name and clean_name(given.Name)) or unnamed
    member = Member(Name=name, base=given.base, mod=given.mod, temp=given.temp)
    if isinstance(given, _Seeker):
        member["streak"] = given.streak
    return member


def _tell_apart(members: list[Member]) -> Steps[None]:
    """The first of a name keeps it, and the others get the daemon's suffixes."""
    taken = {member["Name"] for member in members}
    if len(taken) == len(members):
        return
    seen = set()
    for at, member in enumerate(members, 1):
        if member["Name"] in seen:
            member["Name"] = unique_name(member["Name"], taken.__contains__)
            taken.add(member["Name"])
        seen.add(member["Name"])
        if not at % _MEMBERS_IN_A_STEP:
            yield


def check_team(data: Any) -> Team:
    """Raises ValueError with the path of each fault."""
    problems = RequestProblems()
    team = complete(checking_team(data, (), problems))
    problems.check()
    return team


def read_team(path: Path) -> Team:
    """Read a file of one Team object. Raises ValueError, which leaves naming the file to you."""
    return check_team(complete(decoding(read_text(path))))


@cache
def example_teams() -> tuple[Team, ...]:
    text = (files(__package__) / "examples.json").read_text("utf-8")
    return tuple(map(check_team, complete(decoding(text))))
