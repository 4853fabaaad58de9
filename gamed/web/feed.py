"""Following a match: its newest frames over a WebSocket, and any others by the page."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, Field
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater
from twisted.logger import Logger

from gamed.core.match import Match
from gamed.core.record import Status
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.steps import Steps
from gamed.net.limits import ConnectionLimiter
from gamed.util.wakeup import Wakeup
from gamed.web.call import Call, HttpError
from gamed.web.reel_cache import Reels
from gamed.web.reels import Reel
from gamed.web.router import TAKEN_OVER, Reply, Router
from gamed.web.websocket import WebSocket, frame

log = Logger()

PAGE = 50

# However fast the bots are, viewers get this much, this often. They fetch what they have missed.
_NEWEST = 5
_BETWEEN = 0.08


class FramesQuery(BaseModel):
    start: Annotated[int, Field(ge=0, lt=2**31)] = 0


class Viewer(WebSocket):
    channel: Channel | None = None

    def lost(self) -> None:
        if self.channel:
            self.channel.viewers.pop(self, None)
            self.channel.wakeup.wake()


class Channel:
    """The viewers of one live match."""

    def __init__(self, scheduler: Scheduler, match: Match, reel: Reel) -> None:
        self._scheduler = scheduler
        self.match, self.reel = match, reel
        self.viewers: dict[Viewer, None] = {}
        self.wakeup = Wakeup(scheduler.reactor)

    def match_changed(self, match: Match) -> None:
        self.wakeup.wake()

    async def run(self, reels: Reels, limiter: ConnectionLimiter) -> None:
        scheduler, sent = self._scheduler, self.reel.record.turns
        while self.viewers:
            record = self.reel.record
            over = record.status is not Status.LIVE
            if record.turns == sent and not over:
                await self.wakeup.wait()
                continue
            newest = range(max(sent + 1, record.turns + 1 - _NEWEST), record.turns + 1)
            message = b'{"turns":%d,"frames":%s' % (
                record.turns,
                await reels.frames(self.reel, newest),
            )
            message += b',"match":%s}' % self.reel.state() if over else b"}"
            await scheduler.run_in_background(
                self._tell(frame(message.decode()), limiter.limits.queued_output)
            )
            if over:
                return
            sent = record.turns
            await deferLater(scheduler.reactor, _BETWEEN)

    def _tell(self, data: bytes, most_queued: int) -> Steps[None]:
        for count, viewer in enumerate(list(self.viewers), 1):
            if viewer.socket.send(data) > most_queued:
                viewer.socket.abort()
            if not count % 20:
                yield


class Feeds(Listener):
    def __init__(self, scheduler: Scheduler, limiter: ConnectionLimiter, reels: Reels) -> None:
        self._scheduler, self._limiter, self._reels = scheduler, limiter, reels
        self.channels: dict[str, Channel] = {}

    def add_to(self, router: Router) -> None:
        router.add("GET /api/matches/<id>", self.whole)
        router.add("GET /api/matches/<id>/state", self.state)
        router.add("GET /api/matches/<id>/frames", self.frames)
        router.add("GET /api/matches/<id>/feed", self.follow)

    async def whole(self, call: Call, match_id: str) -> Reply:
        reel = await self._find(call, match_id, fresh=True)
        return Reply(await self._reels.whole(reel, call.caller))

    async def state(self, call: Call, match_id: str) -> Reply:
        return Reply((await self._find(call, match_id, fresh=True)).state())

    async def frames(self, call: Call, match_id: str) -> Reply:
        start = call.query(FramesQuery).start
        reel = await self._find(call, match_id)
        frames = await self._reels.frames(reel, range(start, start + PAGE), call.caller)
        return Reply(b'{"frames":%s}' % frames)

    async def follow(self, call: Call, match_id: str) -> Reply:
        call.refuse_other_sites()
        reel = await self._find(call, match_id, fresh=True)
        viewer = Viewer(call, self._scheduler.timekeeper, self._limiter.limits)
        viewer.socket.send(frame(f'{{"match":{reel.state().decode()}}}'))
        match = self._scheduler.matches.get(match_id)
        if not match:
            viewer.hang_up()
            return TAKEN_OVER
        fresh = match_id not in self.channels
        viewer.channel = channel = self.channels.setdefault(
            match_id, Channel(self._scheduler, match, reel)
        )
        channel.viewers[viewer] = None
        if fresh:
            Deferred.fromCoroutine(self._run(channel))
        return TAKEN_OVER

    def match_ended(self, match: Match) -> None:
        if channel := self.channels.get(match.id):
            channel.wakeup.wake()

    async def _find(self, call: Call, match_id: str, *, fresh: bool = False) -> Reel:
        reel = await self._reels.find(match_id, call.caller, fresh=fresh)
        if not reel:
            raise HttpError(404, "there is no such match")
        return reel

    async def _run(self, channel: Channel) -> None:
        watchers: list[Any] = channel.match.watchers
        watchers.append(channel.match_changed)
        try:
            await channel.run(self._reels, self._limiter)
        except Exception:
            log.failure("the feed of match {match} hit a bug", match=channel.match.id)
        del self.channels[channel.match.id]
        if channel.match_changed in watchers:
            watchers.remove(channel.match_changed)
        for viewer in list(channel.viewers):
            viewer.hang_up()
