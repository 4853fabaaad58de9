"""Quidditch's lines: requests in JSON5, each answered with one line of JSON, in order.

The connection never takes a seat itself. Its requests are read one after another in the
scheduler's background. A forecast runs there too, and so holds back the requests behind it, while
a match is handed to a table. A reply that is ready waits for those before it.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gamed.core.arena import Arena
from gamed.core.deadlines import Deadline
from gamed.core.record import Fault, Kind
from gamed.core.record_text import result_text
from gamed.core.settings import show_duration
from gamed.core.steps import Steps
from gamed.core.table import Table
from gamed.games.quidditch.entrants import Outcome, TeamPlayer, queue_team, start_match
from gamed.games.quidditch.forecast import checked_rolls, forecast
from gamed.games.quidditch.request import Request, parsing_request
from gamed.games.quidditch.splitter import Splitter, TooManyBrackets
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer

# What a request costs to keep, beyond its text.
_OVERHEAD = 1024

_SQUADS = '"Chaser": [{"base": 1}], "Beater": [{"base": 0}], "Keeper": {"base": 1}'
_OWLS = f'{{"Name": "Owls", {_SQUADS}, "Seeker": {{"base": 2}}}}'
_BATS = f'{{"Name": "Bats", {_SQUADS}, "Seeker": {{"base": 1, "temp": 2}}}}'


@dataclass(eq=False)
class _Job:
    """A request whose reply isn't sent yet."""

    text: str
    verbose: bool
    table: Callable[[], Table] | None
    """What /join chose since the request before."""
    cut_short: str
    """Why the rest of the request never came, if it didn't."""
    size: int = 0
    entrant: TeamPlayer | None = None
    reply: bytes | None = None
    """Empty if there will be none, which ends the connection."""
    story: str = ""

    @property
    def wants_opponent(self) -> bool:
        entrant = self.entrant
        return bool(entrant and entrant.table and not entrant.companion and not entrant.table.full)


class QuidditchPlayer(LinePlayer):
    HELP = f"""
Quidditch: send teams as JSON, on one line or many, and the dice play the match.
Each request gets one line in reply. A player's base is from -2 to 3, and it may
also have a Name, a mod, a temp and, for the Seeker, a streak.
One match:
[{_OWLS}, {_BATS}]
A forecast from many. Other options are single_roles and metadata, true or false:
{{"match": [{_OWLS}, {_BATS}], "weather": true, "seed": 7, "runs": 10000}}
Your team against the next one that arrives:
{{"team": {_OWLS}}}
After /verbose, a match is told roll by roll.
"""

    def __init__(self, arena: Arena, limiter: ConnectionLimiter) -> None:
        super().__init__(arena, limiter)
        self.MAX_LENGTH = int(self.limits.request_size)  # A whole request may be one line.
        self._splitter = Splitter(self.limits.json_depth)
        self._jobs: deque[_Job] = deque()
        self._unread: deque[_Job] = deque()
        """The last of the jobs, from the one that the background is at."""
        self._held = 0
        self._chosen: Callable[[], Table] | None = None
        self._joined: Callable[[], Table] | None = None
        self._unfinished: Deadline | None = None
        self._ending = self._quitting = False

    # Taking requests

    def greet(self) -> None:
        self.await_handshake("request")

    def refuse(self, message: str) -> None:
        self.send(json_codec.error_line(message))

    def dataReceived(self, data: bytes) -> None:
        super().dataReceived(data)
        # A line that has no end yet is as unfinished as a request that has none.
        if self.closed or not (self._splitter.unfinished or self.unfinished_line.strip(b" \t\r\0")):
            self._stop_timing()
        elif not self._unfinished:
            self.end_handshake()
            self._unfinished = Deadline(self.timekeeper, self.limits.handshake, self._time_out)

    def receive(self, line: str) -> None:
        if self._quitting:
            return
        if self._jobs and len(line) == len("/quit") and line.lower() == "/quit":
            # The last line of a piped file mustn't cost the replies to those above it.
            self._ending = self._quitting = True
            self._send_replies()
        else:
            super().receive(line)

    def hear(self, line: str) -> None:
        most = self.limits.request_size
        earlier = self._splitter.size
        try:
            requests = self._splitter.feed(line)
        except TooManyBrackets as error:
            self.refuse_and_close(str(error), line)
            return
        self.rate_limited = not self._splitter.unfinished
        if self._splitter.size > most or (
            requests and earlier and len(requests[0].encode()) > most
        ):
            self.lineLengthExceeded(line.encode())
        for text in requests:
            self._accept(text)

    def lineLengthExceeded(self, line: bytes) -> None:
        why = f"a request was larger than {self.MAX_LENGTH} bytes (limits.request_size)"
        self.refuse_and_close(why, line[:400].decode(errors="replace"))

    def choose_next_table(self, table: Callable[[], Table] | None) -> None:
        self._chosen = table

    def interrupted(self) -> None:
        self._splitter.abandon()
        self.rate_limited = True
        super().interrupted()

    def input_ended(self) -> None:
        self._give_up("the input ended in the middle of a request")
        self._ending = True
        self._send_replies()
        if any(job.wants_opponent for job in self._jobs):
            self._check_for_reader()

    def disconnected(self, fault: Fault) -> None:
        self._stop_timing()
        for job in self._jobs:
            if job.entrant:
                job.entrant.withdraw(fault)
        self._jobs.clear()
        super().disconnected(fault)

    def _accept(self, text: str, cut_short: str = "") -> None:
        self._stop_timing()
        self.end_handshake()
        # A guest's connection needs no name, which would only be in the way of a team's.
        needs_name = self.kind is Kind.ACCOUNT or not self.arena.settings.guests
        if self.closed or (needs_name and not self.take_name("guest")):
            return
        job = _Job(text, self.verbose, self._chosen, cut_short)
        self._chosen = None
        self._jobs.append(job)
        self._unread.append(job)
        if len(self._unread) == 1:
            budget = self.limiter.cpu_budget(self.address, self.timekeeper.reactor)
            self.arena.scheduler.background.cooperate(budget.throttled(self._work()))
        self._hold(job, len(text) + _OVERHEAD)

    def _hold(self, job: _Job, size: int) -> None:
        job.size += size
        self._held += size
        if self._held > self.limits.queued_output and len(self._jobs) > 1:
            self.refuse_and_close(
                "too many requests are waiting for their replies (limits.queued_output)"
            )

    def _time_out(self) -> None:
        self.flush_input()
        limit = show_duration(self.limits.handshake)
        self._give_up(f"a request was left unfinished for {limit} (limits.handshake)")

    def _give_up(self, why: str) -> None:
        self._stop_timing()
        if self._splitter.unfinished:
            self.rate_limited = True
            self._accept(self._splitter.abandon(), why)

    def _stop_timing(self) -> None:
        if self._unfinished:
            self._unfinished.cancel()
            self._unfinished = None

    # Answering them

    def _work(self) -> Steps[None]:
        try:
            while not self.closed:
                for _ in self._serve(self._unread[0]):
                    yield
                    if self.closed:
                        return
                self._unread.popleft()
                if not self._unread:
                    return
                yield
        except Exception:
            self.handle_bug()
            self.close()

    def _serve(self, job: _Job) -> Steps[None]:
        self._joined = job.table or self._joined
        try:
            request = yield from parsing_request(job.text, self.limits.json_depth)
            if request.runs > 1:
                self._spend_rolls(checked_rolls(request, self.arena.settings))
                self._answer(job, (yield from forecast(request, self.arena.settings)))
                return
        except ValueError as error:
            message = f"{job.cut_short}; {error}" if job.cut_short else str(error)
            self._answer(job, {"error": {"message": message}})
            return
        if self.arena.closed:
            self._answer(job, {"error": {"message": self.arena.closed}})
        elif len(request.teams) == 2:
            job.entrant = start_match(self.arena, request, partial(self._played, job), self.address)
        else:
            self._queue(job, request)

    def _spend_rolls(self, rolls: int) -> None:
        """Charge a forecast to a remote address before it runs, or raise ValueError."""
        if self.address:
            budget = self.limiter.forecast_rolls(self.address, self.timekeeper.now)
            if wait := budget.wait():
                raise ValueError(
                    "your address has used up its forecasts for now (limits.forecast_rolls); "
                    f"try again in {show_duration(math.ceil(wait))}"
                )
            budget.owe(rolls)

    def _queue(self, job: _Job, request: Request) -> None:
        table, self._joined = self._joined and self._joined(), None
        done = partial(self._played, job)
        job.entrant = queue_team(self.arena, request, done, self.address, table, self.name or None)
        if job.wants_opponent:
            self.tell(f"{job.entrant.name} will play the next team that arrives.")
            self._send_replies()
            if self.link.input_ended:
                self._check_for_reader()

    def _check_for_reader(self) -> None:
        """Don't leave a team waiting for a client that has gone.

        One that has only stopped sending looks the same until it is written to, so its reply gets
        a leading space now.
        """
        if not self.closed:
            if self.verbose:
                self.comment("Still waiting for an opponent.")
            else:
                self.send(b" ")
            if self.link.peer_has_gone():
                self.close()

    def _played(self, job: _Job, outcome: Outcome) -> None:
        if job.verbose and (match := outcome.match):
            board = match.game.draw(match.rules, match.names)
            job.story = "\n".join([*match.rules.commentary(), board, result_text(match.record)])
        if outcome.match and self.announces_match_ids:
            self.comment(f"match {outcome.match.id}")
        self._answer(job, outcome.result)

    def _answer(self, job: _Job, reply: dict[str, Any] | None) -> None:
        job.reply = json_codec.line(reply) if reply else b""
        self._hold(job, len(job.reply) + len(job.story))
        self._send_replies()

    def _send_replies(self) -> None:
        jobs = self._jobs
        while jobs and (reply := jobs[0].reply) is not None:
            job = jobs.popleft()
            self._held -= job.size
            if job.story:
                self.comment(job.story)
            if reply:
                self.send(reply)
            else:
                self.close()
        if (self._quitting and jobs[0].wants_opponent) if jobs else self._ending:
            self.close()
