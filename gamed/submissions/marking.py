"""Playing the marks of authors one by one: provisional ones, and final ones after an extension."""

import time
from functools import partial

from twisted.internet.defer import Deferred, DeferredSemaphore
from twisted.internet.task import deferLater

from gamed.core.record import Purpose, Record
from gamed.submissions.rules import SubmissionRules
from gamed.tournaments.planned_match import Cause, PlannedMatch
from gamed.tournaments.roster import Author, VersionId
from gamed.tournaments.runner import TournamentRunner
from gamed.util.reactor import Reactor

_RETRY_DELAY = 30.0


class AuthorMarking:
    """Each author has one marking match at a time, and they take turns with the ladder's."""

    def __init__(self, reactor: Reactor, runner: TournamentRunner, rules: SubmissionRules) -> None:
        self.plays_final_marks = False
        """The runner plays everyone's final marks at the deadline. Set this once it has."""
        self._reactor, self._runner, self._rules = reactor, runner, rules
        self._dispatcher = runner.dispatcher
        self._places = DeferredSemaphore(runner.config.matches_at_once)
        self._being_marked: set[str] = set()

    def mark(self, author: Author) -> None:
        """Play whatever is missing of the marks that apply to the author now."""
        if author.name not in self._being_marked and self._runner.format.marks.baselines:
            self._being_marked.add(author.name)
            Deferred.fromCoroutine(self._play_all(author))

    async def _play_all(self, author: Author) -> None:
        while not self._dispatcher.stopped:
            async with self._places:
                # Many authors may have nothing to play, so let the reactor run between them.
                await deferLater(self._reactor, 0)
                if not (plan := self._next_match(author)):
                    self._being_marked.remove(author.name)
                    return
                outcome = await self._dispatcher.play(plan)
            if not isinstance(outcome, Record) and outcome.cause is not Cause.DROPPED:
                await deferLater(self._reactor, _RETRY_DELAY)

    def _next_match(self, author: Author) -> PlannedMatch | None:
        if not (version := author.playing):
            return None
        missing = self._runner.format.marks.missing(version, self._runner.config.smallest_table)
        if not (plan := next(missing, None)):
            return None
        plan.is_wanted = partial(self._is_wanted, author, version, plan)
        plan.exclusive = self._dispatcher.thinking_times.slow_among([author.name])
        return plan if plan.is_wanted() else None

    def _is_wanted(self, author: Author, version: VersionId, plan: PlannedMatch) -> bool:
        marking = self._runner.format.marks.marking_of(author.name)
        if author.playing != version or marking != (plan.purpose, plan.openings_seed):
            return False
        if plan.purpose is Purpose.MARKS:
            return self.plays_final_marks
        return time.time() <= self._rules.deadline_for(author.name)
