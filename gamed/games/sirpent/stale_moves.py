"""Keeps the moves that a bot sends for a dead snake out of the bot's next match.

A move doesn't say which round it answers. A dead snake is still sent rounds, and the match no
longer waits for it, so a bot that answers each one can be many rounds behind at the end. Those
answers are stale moves. The bot is not queued again while more of them are expected.

A bot that has answered when dead is waited for until it catches up or falls silent. One that hasn't
may never do so, or may still be thinking about its first such round. It is waited for only as long
as its own earlier answers suggest, so a quick bot that keeps quiet when dead loses no time.
"""

from collections.abc import Callable

from gamed.core.deadlines import EPSILON, Deadline
from gamed.core.timekeeper import Timekeeper


class StaleMoves:
    """Counts the rounds that a bot was sent after its snake died, and has not answered."""

    __slots__ = (
        "_answers_when_dead",
        "_deadline",
        "_first_answer_wait",
        "_silent_since",
        "_timekeeper",
        "unanswered",
    )

    def __init__(self, timekeeper: Timekeeper) -> None:
        self.unanswered = 0
        self._timekeeper = timekeeper
        self._answers_when_dead = False
        self._first_answer_wait = 0.0
        """How many seconds to wait for a bot that has not been seen to answer when dead."""
        self._silent_since = 0.0
        self._deadline: Deadline | None = None

    @property
    def expected(self) -> bool:
        """Whether more stale moves are likely to come."""
        return self.unanswered > 0 and (self._answers_when_dead or self._first_answer_wait > 0)

    def round_sent(self) -> None:
        if not self.unanswered:
            self._silent_since = self._timekeeper.now()
        self.unanswered += 1

    def move_received(self) -> None:
        self.unanswered -= 1
        self._answers_when_dead = True
        self._silent_since = self._timekeeper.now()
        if not self.unanswered:
            self.forget()

    def set_first_answer_wait(self, slowest_answer: float) -> None:
        """Allow twice the longest time that the bot took for a move while its snake lived."""
        wait = 2 * slowest_answer
        has_passed = self._timekeeper.silent_time(self._silent_since) >= wait
        self._first_answer_wait = 0.0 if has_passed else wait

    def await_silence(self, move_time: float, callback: Callable[[], None]) -> None:
        """Stop expecting moves, and call back, once none has come for long enough."""

        def silence_needed() -> float:
            if self._answers_when_dead:
                return move_time
            return min(move_time, self._first_answer_wait)

        def check() -> None:
            self._deadline = None
            if self._timekeeper.silent_time(self._silent_since) + EPSILON < silence_needed():
                self.await_silence(move_time, callback)
                return
            # For other bots keep the count, as a first answer may still come before the next match.
            if self._answers_when_dead:
                self.forget()
            self._answers_when_dead, self._first_answer_wait = False, 0.0
            callback()

        if not self._deadline:
            seconds_left = silence_needed() - self._timekeeper.reply_time(self._silent_since)
            self._deadline = Deadline(self._timekeeper, max(0.0, seconds_left), check)

    def forget(self) -> None:
        """Count no round as unanswered, and cancel any wait."""
        self.unanswered = 0
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
