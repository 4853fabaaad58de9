"""Challenges: unrated matches that an author asks for, against an entrant or an own version."""

from collections import defaultdict
from http import HTTPStatus
from itertools import count

from twisted.internet.defer import DeferredLock

from gamed.core.chance import new_seed
from gamed.core.record import Purpose
from gamed.engines.entrant import Entrant
from gamed.submissions.refusal import NotAccepted
from gamed.submissions.rules import SubmissionRules
from gamed.tournaments.planned_match import PlannedMatch, filled_up
from gamed.tournaments.results import make_key
from gamed.tournaments.roster import Author, VersionId
from gamed.tournaments.runner import TournamentRunner
from gamed.util.text import excerpt
from gamed.util.wording import nearest


class Challenges:
    """An author's challenges are played one at a time. They aren't stored until they are played."""

    def __init__(self, runner: TournamentRunner, rules: SubmissionRules) -> None:
        self._runner, self._rules = runner, rules
        self._turns: defaultdict[str, DeferredLock] = defaultdict(DeferredLock)
        self._numbers: defaultdict[str, count[int]] = defaultdict(count)

    def add(self, name: str, opponent: str | None, own_version: int | None) -> str:
        """Queue a match, and return the id that it will have. Raises `NotAccepted`."""
        self._rules.check_may_act(name)
        author = self._runner.format.roster.authors.get(name)
        if not (author and author.playing):
            raise NotAccepted(HTTPStatus.CONFLICT, "you have no version that has passed its check")
        rival = self._find_rival(opponent) if opponent else _own_version(author, own_version)
        self._rules.spend(name, "challenge", self._rules.keys.challenges_per_hour)
        config, number, seed = self._runner.config, next(self._numbers[name]), new_seed()
        # The challenger sits first every other time. Against itself, the first seat has its name.
        takes_first_seat = number % 2 == 0 or rival.name == name
        seats: list[VersionId | Entrant] = [rival]
        seats.insert(0 if takes_first_seat else 1, author.playing)
        seats = filled_up(seats, config.smallest_table)
        plan = PlannedMatch(
            seats=seats,
            key=make_key("challenge", number, [seat.name for seat in seats], {}),
            seed=str(seed),
            opening=new_seed() % 10**9,
            openings_seed=str(new_seed()),
            purpose=Purpose.CHALLENGE,
            match_id=(match_id := config.game.new_id()),
        )
        self._turns[name].run(self._runner.dispatcher.play, plan)
        return match_id

    def _find_rival(self, name: str) -> VersionId:
        tournament = self._runner.format
        rivals = {version.name: version for version in tournament.field()}
        rivals |= {one.name: VersionId(one.name) for one in tournament.stored.baselines}
        if name not in rivals:
            why = f"opponent: no entrant with a working bot is called {excerpt(name, 64)}"
            raise NotAccepted(
                HTTPStatus.NOT_FOUND, f"{why}; {excerpt(nearest(name[:64], rivals), 500)}"
            )
        return rivals[name]


def _own_version(author: Author, number: int | None) -> VersionId:
    if number is None or number not in author.versions:
        raise NotAccepted(HTTPStatus.NOT_FOUND, f"you have no version {number}")
    if not author.versions[number].passed:
        raise NotAccepted(HTTPStatus.CONFLICT, f"version {number} hasn't passed its check")
    return VersionId(author.name, number)
