"""Keeping a dead snake's moves out of its next match.

A move doesn't say which round it answers. A dead snake is still sent rounds, and the match no
longer waits for it, so a bot that answers each one can be many rounds behind at the end.

A bot that has answered when dead is waited for until it catches up or falls silent. One that hasn't
may never do so, or may still be thinking about its first such round. It is waited for only as long
as its own earlier answers suggest, so a quick bot that keeps quiet when dead loses no time.
"""

from collections.abc import Callable

from gamed.core.deadlines import EPSILON, Deadline
from gamed.core.timekeeper import Timekeeper


class StaleMoves:
    """Counts the rounds that one dead snake has been sent and has not answered."""

    __slots__ = ("_answers", "_patience", "_since", "_timekeeper", "_wait", "owed")

    def __init__(self, timekeeper: Timekeeper) -> None:
        self.owed = 0
        self._timekeeper = timekeeper
        self._answers = False
        """It has been seen to answer when dead."""
        self._patience = 0.0
        """How long to wait for a first such answer."""
        self._since = 0.0
        self._wait: Deadline | None = None

    @property
    def expected(self) -> bool:
        return self.owed > 0 and (self._answers or self._patience > 0)

    def allow_for(self, slowest_answer: float) -> None:
        """Take account of the longest that the bot thought about a move while it lived."""
        patience = 2 * slowest_answer
        self._patience = patience if self._timekeeper.silent_time(self._since) < patience else 0.0

    def sent_round(self) -> None:
        if not self.owed:
            self._since = self._timekeeper.now()
        self.owed += 1

    def answered(self) -> None:
        self.owed -= 1
        self._answers = True
        self._since = self._timekeeper.now()
        if not self.owed:
            self.forget()

    def await_silence(self, move_time: float, then: Callable[[], None]) -> None:
        """Stop waiting for the moves, and call back, once none has come for long enough."""

        def enough() -> float:
            return move_time if self._answers else min(move_time, self._patience)

        def check() -> None:
            self._wait = None
            if self._timekeeper.silent_time(self._since) + EPSILON < enough():
                self.await_silence(move_time, then)
                return
            if self._answers:  # Otherwise a first answer may still come before the next match.
                self.forget()
            self._answers, self._patience = False, 0.0
            then()

        if not self._wait:
            left = enough() - self._timekeeper.reply_time(self._since)
            self._wait = Deadline(self._timekeeper, max(0.0, left), check)

    def forget(self) -> None:
        self.owed = 0
        if self._wait:
            self._wait.cancel()
            self._wait = None
