"""What a webhook bot is charged. The sockets are real, and the time is whatever the test says."""

import math

from pytest_twisted import ensureDeferred
from twisted.internet import reactor
from twisted.internet.defer import Deferred
from twisted.internet.threads import blockingCallFromThread

from gamed.core.arena import Arena
from gamed.core.match_options import MatchOptions
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.table import Table
from gamed.core.timekeeper import Timekeeper
from gamed.games.snakewithus.game import GAME
from gamed.net.limits import ConnectionLimiter, Limits
from gamed.net.webhooks.guard import AllowAnyAddress, Guard
from gamed.net.webhooks.player import enlist, wait_for_end_calls
from tests.net.webhooks.servers import CLOSE, response
from tests.support.daemon import PATIENCE

REPLY = {"name": "bot", "move": "n"}


class Referee(Listener):
    """Plays one turn of a lone bot, with a limit of 100 s."""

    def __init__(self):
        self.time = 1000.0
        self.timekeeper = Timekeeper(reactor)
        self.timekeeper.now = lambda: self.time
        self.on_asked = lambda: None
        self.trace = []
        self._ended = Deferred().addTimeout(PATIENCE, reactor)

    def think(self, seconds):
        """Let time pass, from a bot's thread, once the daemon has finished writing to the bot."""

        def pass_time():
            self.timekeeper.input_arrived_at = None
            self.time += seconds

        blockingCallFromThread(reactor, pass_time)

    def match_started(self, match):
        match.watchers.append(lambda match: self.on_asked())

    def match_ended(self, match):
        self._ended.callback(match.record)

    async def play(self, url):
        scheduler = Scheduler(self.timekeeper)
        scheduler.listeners.append(self)
        arena = Arena(scheduler, "arena", GAME, GAME.settings(move_time=100, max_turns=1))
        table = Table(arena, MatchOptions(settings=arena.settings), delay=math.inf)
        guard = Guard(self.timekeeper, ConnectionLimiter(Limits()), AllowAnyAddress())
        table.add(await enlist(url, table, guard, trace=lambda *line: self.trace.append(line)))
        table.start()
        record = await self._ended
        await wait_for_end_calls(scheduler)
        [answer] = record.log.turn(0)
        return answer.move, answer.seconds


@ensureDeferred
async def test_finding_the_other_path_costs_no_time(web_bot):
    referee = Referee()

    def answer(request):
        referee.think(70 if request.path.startswith("/tick") else 0)
        return response(REPLY, 404 if request.path == "/tick" else 200)

    assert await referee.play(web_bot(answer).url) == ("n", 70)
    heard = [line[:3] for sent, line in referee.trace if not sent]
    assert heard == ["200", "200", "404", "200", "200"]


@ensureDeferred
async def test_the_daemons_delay_in_connecting_is_not_charged(web_bot):
    referee = Referee()

    def stall():
        referee.timekeeper.input_arrived_at = referee.time
        referee.time += 500

    def answer(request):
        if request.path == "/tick":
            referee.think(3)
        return response(REPLY, headers="Connection: close\r\n")

    referee.on_asked = stall
    assert await referee.play(web_bot(answer).url) == ("n", 3)


@ensureDeferred
async def test_hanging_up_to_get_a_second_try_buys_no_time(web_bot):
    referee = Referee()

    def answer(request):
        referee.think(30 if request.path == "/tick" else 0)
        return [CLOSE] if (request.path, request.connection) == ("/tick", 1) else response(REPLY)

    assert await referee.play(web_bot(answer).url) == ("n", 60)
