"""Checks a team as a person wrote it, and turns it into the JSON data that the rules take."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field

from gamed.core.settings import Model
from gamed.core.steps import Steps, complete
from gamed.games.quidditch.syntax import decode_in_steps
from gamed.games.quidditch.validation import RequestProblems, WholeNumber
from gamed.util.files import read_text
from gamed.util.text import clean_name, unique_name
from gamed.util.wording import Where

Role = Literal["Chaser", "Beater", "Keeper", "Seeker"]
ROLES: tuple[Role, ...] = ("Chaser", "Beater", "Keeper", "Seeker")

# One Chaser and one Beater roll in a turn, and by default a match has at most this many turns.
LARGEST_SQUAD = 1000


class Member(TypedDict):
    """One member of a team. The docs call it a Player object, but our player is the whole team."""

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
    """The members who have this role, as a list even if the role has only one."""
    members = team[role]
    return members if isinstance(members, list) else [members]


_Modifier = Annotated[WholeNumber, Field(ge=-1_000_000, le=1_000_000)]


def _check_base(base: int) -> int:
    if not -2 <= base <= 3:
        raise ValueError("should be from -2 to 3")
    return base


def _clean_team_name(name: str) -> str:
    if name := clean_name(name):
        return name
    raise ValueError("needs 1 to 64 printable characters")


def _check_squad_size(members: object) -> object:
    if not members or not isinstance(members, list):
        raise ValueError('should be a list of at least one player, such as [{"base": 1}]')
    if len(members) > LARGEST_SQUAD:
        raise ValueError(f"has {len(members):,} players, and a squad may have {LARGEST_SQUAD:,}")
    return members


class _MemberModel(Model):
    Name: str | None = None
    base: Annotated[WholeNumber, AfterValidator(_check_base)]
    mod: _Modifier = 0
    temp: _Modifier = 0
    streak: object = None
    """Any member may have this key, but only the Seeker's is read."""


class _SeekerModel(_MemberModel):
    streak: _Modifier = 0


class _TeamModel(Model):
    """A team's outline. Its members are checked later, in steps, since there may be thousands."""

    Name: Annotated[str, AfterValidator(_clean_team_name)]
    Chaser: Annotated[list[object], BeforeValidator(_check_squad_size)]
    Beater: Annotated[list[object], BeforeValidator(_check_squad_size)]
    Keeper: object
    Seeker: object


_MEMBERS_IN_A_STEP = 25


def check_team_in_steps(
    data: object, where: Where, problems: RequestProblems
) -> Steps[Team | None]:
    """Add the team's problems to `problems`. The team is fit to play only if there were none.

    A member that has a problem is replaced by a default one, so that checking can go on.
    """
    given = problems.validate(_TeamModel, data, where)
    if not given:
        return None
    chasers = yield from _check_squad("Chaser", given.Chaser, where, problems)
    beaters = yield from _check_squad("Beater", given.Beater, where, problems)
    keeper = _check_member(_MemberModel, given.Keeper, "Keeper", (*where, "Keeper"), problems)
    seeker = _check_member(_SeekerModel, given.Seeker, "Seeker", (*where, "Seeker"), problems)
    yield from _make_names_unique([*chasers, *beaters, keeper, seeker])
    return Team(Name=given.Name, Chaser=chasers, Beater=beaters, Keeper=keeper, Seeker=seeker)


def _check_squad(
    role: Role, items: list[object], where: Where, problems: RequestProblems
) -> Steps[list[Member]]:
    members = []
    for index, data in enumerate(items):
        path = (*where, role, index)
        members.append(_check_member(_MemberModel, data, f"{role}{index}", path, problems))
        if len(members) % _MEMBERS_IN_A_STEP == 0:
            yield
    return members


def _check_member(
    model: type[_MemberModel],
    data: object,
    default_name: str,
    where: Where,
    problems: RequestProblems,
) -> Member:
    given = problems.validate(model, data, where) or model(base=0)
    name = (given.Name and clean_name(given.Name)) or default_name
    member = Member(Name=name, base=given.base, mod=given.mod, temp=given.temp)
    if isinstance(given, _SeekerModel):
        member["streak"] = given.streak
    return member


def _make_names_unique(members: list[Member]) -> Steps[None]:
    """The first member with a name keeps it, and the others get a suffix, as players do."""
    taken = {member["Name"] for member in members}
    if len(taken) == len(members):
        return
    seen = set()
    for count, member in enumerate(members, 1):
        if member["Name"] in seen:
            member["Name"] = unique_name(member["Name"], taken.__contains__)
            taken.add(member["Name"])
        seen.add(member["Name"])
        if count % _MEMBERS_IN_A_STEP == 0:
            yield


def check_team(data: object) -> Team:
    """Return the data as a team, or raise ValueError with the path of each problem."""
    problems = RequestProblems()
    team = complete(check_team_in_steps(data, (), problems))
    problems.check()
    assert team
    return team


def read_team(path: Path) -> Team:
    """Read a file of one Team object. Raises ValueError, whose text doesn't name the file."""
    return check_team(complete(decode_in_steps(read_text(path))))


@cache
def example_teams() -> tuple[Team, ...]:
    """The teams that come with the game, which its web page also offers."""
    text = (files(__package__) / "examples.json").read_text("utf-8")
    teams = complete(decode_in_steps(text))
    assert isinstance(teams, list)
    return tuple(map(check_team, teams))
