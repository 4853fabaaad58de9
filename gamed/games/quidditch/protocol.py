"""Quidditch's protocol: requests in JSON5, each answered with one line of JSON, in order.

The connection never takes a seat itself. Each request goes through these steps:

1. `hear` gives lines to the splitter, and each whole request that comes out is queued.
2. `_process_requests` parses the requests one after another, in the scheduler's background. A
   forecast runs there too, and so delays the requests behind it. A match is handed to a table.
3. `_set_reply` keeps the reply once it is ready, and `_send_replies` sends it when all the replies
   before it have been sent.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from gamed.core.deadlines import Deadline
from gamed.core.record import Fault, Kind
from gamed.core.record_text import result_text
from gamed.core.settings import show_duration
from gamed.core.steps import Steps
from gamed.core.table import Table
from gamed.games.quidditch.forecast import estimate_rolls, forecast
from gamed.games.quidditch.request import Request, parse_request_in_steps
from gamed.games.quidditch.rules import Quidditch
from gamed.games.quidditch.settings import QuidditchSettings
from gamed.games.quidditch.splitter import RequestSplitter, TooManyBrackets
from gamed.games.quidditch.team_player import (
    MatchReport,
    QuidditchArena,
    TeamPlayer,
    queue_team,
    start_match,
)
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.player import LinePlayer

# Each pending request counts as this much memory, in addition to its text and its reply.
_BYTES_PER_REQUEST = 1024

# These teams are the examples in /help.
_SQUADS = '"Chaser": [{"base": 1}], "Beater": [{"base": 0}], "Keeper": {"base": 1}'
_OWLS = f'{{"Name": "Owls", {_SQUADS}, "Seeker": {{"base": 2}}}}'
_BATS = f'{{"Name": "Bats", {_SQUADS}, "Seeker": {{"base": 1, "temp": 2}}}}'


@dataclass(eq=False)
class _PendingRequest:
    """A request whose reply isn't sent yet."""

    text: str
    verbose: bool
    table: Callable[[], Table] | None
    """The table that /join chose between the previous request and this one."""
    why_incomplete: str
    """Why the rest of the request never came, if it didn't."""
    size: int = 0
    """How many bytes it counts for against `limits.queued_output`."""
    player: TeamPlayer | None = None
    """Its team, or its home team, once that is at a table."""
    reply: bytes | None = None
    """This is None until it is ready. It is empty if there will be none, which means to close."""
    commentary: str = ""

    @property
    def wants_opponent(self) -> bool:
        """Whether its one team is still waiting for another to arrive."""
        player = self.player
        return bool(player and player.table and not player.fixed_opponent and not player.table.full)


class QuidditchPlayer(LinePlayer[QuidditchSettings, Quidditch]):
    """Takes the requests of one connection, and sends their replies in the same order."""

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

    def __init__(self, arena: QuidditchArena, limiter: ConnectionLimiter) -> None:
        super().__init__(arena, limiter)
        self.MAX_LENGTH = int(self.limits.request_size)  # A whole request may be one line.
        self._splitter = RequestSplitter(self.limits.json_depth)
        self._pending: deque[_PendingRequest] = deque()
        self._unprocessed: deque[_PendingRequest] = deque()
        """The end of `_pending`, from the request that is being processed in the background."""
        self._pending_bytes = 0
        self._table_for_next_request: Callable[[], Table] | None = None
        self._table_for_next_team: Callable[[], Table] | None = None
        """A /join applies to the next request for an opponent, even if others come first."""
        self._request_deadline: Deadline | None = None
        self._close_when_answered = False
        self._quit_received = False

    # Taking requests

    def greet(self) -> None:
        self.await_handshake("request")

    def refuse(self, message: str) -> None:
        self.send(json_codec.error_line(message))

    def dataReceived(self, data: bytes) -> None:
        """Handle the input as usual, and then limit the time to finish an incomplete request."""
        super().dataReceived(data)
        incomplete = self._splitter.unfinished or self.unfinished_line.strip(b" \t\r\0")
        if self.closed or not incomplete:
            self._cancel_request_deadline()
        elif not self._request_deadline:
            self.end_handshake()
            self._request_deadline = Deadline(
                self.timekeeper, self.limits.handshake, self._request_timed_out
            )

    def receive(self, line: str) -> None:
        if self._quit_received:
            return
        if self._pending and len(line) == len("/quit") and line.lower() == "/quit":
            # A piped file may end with /quit, so answer the requests above it before closing.
            self._close_when_answered = self._quit_received = True
            self._send_replies()
        else:
            super().receive(line)

    def hear(self, line: str) -> None:
        size_limit = self.limits.request_size
        continues_request = self._splitter.size > 0
        try:
            requests = self._splitter.feed(line)
        except TooManyBrackets as error:
            self.refuse_and_close(str(error), line)
            return
        self.rate_limited = not self._splitter.unfinished
        # A request on one line is bounded by MAX_LENGTH. One of many lines is measured here.
        completed_size = len(requests[0].encode()) if requests and continues_request else 0
        if max(self._splitter.size, completed_size) > size_limit:
            self.lineLengthExceeded(line.encode())
        for text in requests:
            self._add_request(text)

    def lineLengthExceeded(self, line: bytes) -> None:
        why = f"a request was larger than {self.MAX_LENGTH} bytes (limits.request_size)"
        self.refuse_and_close(why, line[:400].decode(errors="replace"))

    def choose_next_table(self, table: Callable[[], Table] | None) -> None:
        self._table_for_next_request = table

    def interrupted(self) -> None:
        self._splitter.reset()
        self.rate_limited = True
        super().interrupted()

    def input_ended(self) -> None:
        self._end_incomplete_request("the input ended in the middle of a request")
        self._close_when_answered = True
        self._send_replies()
        if any(pending.wants_opponent for pending in self._pending):
            self._close_if_client_has_gone()

    def disconnected(self, fault: Fault) -> None:
        self._cancel_request_deadline()
        for pending in self._pending:
            if pending.player:
                pending.player.withdraw(fault)
        self._pending.clear()
        super().disconnected(fault)

    def _add_request(self, text: str, why_incomplete: str = "") -> None:
        self._cancel_request_deadline()
        self.end_handshake()
        # A guest's connection is given no name, because it might take one that a team wants.
        needs_name = self.kind is Kind.ACCOUNT or not self.arena.settings.guests
        if self.closed or (needs_name and not self.take_name("guest")):
            return
        pending = _PendingRequest(text, self.verbose, self._table_for_next_request, why_incomplete)
        self._table_for_next_request = None
        self._pending.append(pending)
        self._unprocessed.append(pending)
        if len(self._unprocessed) == 1:
            budget = self.limiter.cpu_budget(self.address, self.timekeeper.reactor)
            self.arena.scheduler.background.cooperate(budget.throttled(self._process_requests()))
        self._count_bytes(pending, len(text) + _BYTES_PER_REQUEST)

    def _count_bytes(self, pending: _PendingRequest, size: int) -> None:
        """Count memory that a pending request holds, and close if they hold too much in all."""
        pending.size += size
        self._pending_bytes += size
        if self._pending_bytes > self.limits.queued_output and len(self._pending) > 1:
            self.refuse_and_close(
                "too many requests are waiting for their replies (limits.queued_output)"
            )

    def _request_timed_out(self) -> None:
        self.flush_input()
        limit = show_duration(self.limits.handshake)
        self._end_incomplete_request(
            f"a request was left unfinished for {limit} (limits.handshake)"
        )

    def _end_incomplete_request(self, why: str) -> None:
        """Take what has come of an incomplete request as the whole, so that it gets an error."""
        self._cancel_request_deadline()
        if self._splitter.unfinished:
            self.rate_limited = True
            self._add_request(self._splitter.reset(), why)

    def _cancel_request_deadline(self) -> None:
        if self._request_deadline:
            self._request_deadline.cancel()
            self._request_deadline = None

    # Answering them

    def _process_requests(self) -> Steps[None]:
        try:
            while not self.closed:
                for _ in self._process_request(self._unprocessed[0]):
                    yield
                    if self.closed:
                        return
                self._unprocessed.popleft()
                if not self._unprocessed:
                    return
                yield
        except Exception:
            self.handle_bug()
            self.close()

    def _process_request(self, pending: _PendingRequest) -> Steps[None]:
        self._table_for_next_team = pending.table or self._table_for_next_team
        try:
            request = yield from parse_request_in_steps(pending.text, self.limits.json_depth)
            if request.runs > 1:
                self._spend_rolls(estimate_rolls(request, self.arena.settings))
                reply = yield from forecast(request, self.arena.settings)
                self._set_reply(pending, reply)
                return
        except ValueError as error:
            message = f"{pending.why_incomplete}; {error}" if pending.why_incomplete else str(error)
            self._set_reply(pending, {"error": {"message": message}})
            return
        if self.arena.closed:
            self._set_reply(pending, {"error": {"message": self.arena.closed}})
        elif len(request.teams) == 2:
            on_report = partial(self._match_reported, pending)
            pending.player = start_match(self.arena, request, on_report, self.address)
        else:
            self._queue_team(pending, request)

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

    def _queue_team(self, pending: _PendingRequest, request: Request) -> None:
        table = self._table_for_next_team() if self._table_for_next_team else None
        self._table_for_next_team = None
        on_report = partial(self._match_reported, pending)
        pending.player = queue_team(
            self.arena, request, on_report, self.address, table, self.name or None
        )
        if pending.wants_opponent:
            self.tell(f"{pending.player.name} will play the next team that arrives.")
            self._send_replies()
            if self.link.input_ended:
                self._close_if_client_has_gone()

    def _close_if_client_has_gone(self) -> None:
        """Don't leave a team waiting for a client that has gone.

        A client that has only stopped sending looks the same until something is written to it. So
        send a space, which is harmless in front of the JSON reply.
        """
        if not self.closed:
            if self.verbose:
                self.comment("Still waiting for an opponent.")
            else:
                self.send(b" ")
            if self.link.peer_has_gone():
                self.close()

    def _match_reported(self, pending: _PendingRequest, report: MatchReport) -> None:
        if pending.verbose and (match := report.match):
            board = match.game.draw(match.rules, match.names)
            pending.commentary = "\n".join(
                [*match.rules.commentary(), board, result_text(match.record)]
            )
        if report.match and self.announces_match_ids:
            self.comment(f"match {report.match.id}")
        self._set_reply(pending, report.result)

    def _set_reply(self, pending: _PendingRequest, reply: Mapping[str, object] | None) -> None:
        pending.reply = json_codec.line(reply) if reply else b""
        self._count_bytes(pending, len(pending.reply) + len(pending.commentary))
        self._send_replies()

    def _send_replies(self) -> None:
        queue = self._pending
        while queue and (reply := queue[0].reply) is not None:
            pending = queue.popleft()
            self._pending_bytes -= pending.size
            if pending.commentary:
                self.comment(pending.commentary)
            if reply:
                self.send(reply)
            else:
                self.close()
        if not queue and self._close_when_answered:
            self.close()
        elif queue and self._quit_received and queue[0].wants_opponent:
            self.close()  # After /quit, don't wait for an opponent who may never come.
