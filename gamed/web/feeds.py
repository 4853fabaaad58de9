"""Sends the newest frames of live matches to their viewers, over WebSockets.

A match only wakes its feed, which does the work later and in the background. However fast the bots
are, a feed sends a few frames a few times a second. A page fetches any frames that it has missed.
"""

from __future__ import annotations

from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater
from twisted.logger import Logger

from gamed.core.match import Match, Phase
from gamed.core.record import Status
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.steps import Steps
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.util.wakeup import Wakeup
from gamed.web.replay_cache import ReplayCache
from gamed.web.replay_frames import ReplayFrames
from gamed.web.request import WebRequest
from gamed.web.websocket import WebSocket, encode_message

log = Logger()

_FRAMES_PER_MESSAGE = 5
_SECONDS_BETWEEN_MESSAGES = 0.08
_VIEWERS_PER_STEP = 20


class ViewerSocket(WebSocket):
    """The connection of one viewer of a match, who only listens."""

    feed: MatchFeed | None = None

    def disconnected(self) -> None:
        if self.feed:
            self.feed.remove_viewer(self)


class MatchFeed:
    """Sends one live match to all of its viewers."""

    def __init__(
        self,
        match: Match,
        replay: ReplayFrames,
        scheduler: Scheduler,
        limiter: ConnectionLimiter,
        replays: ReplayCache,
    ) -> None:
        self.match = match
        self._replay = replay
        self._scheduler = scheduler
        self._limiter = limiter
        self._replays = replays
        self._viewers: dict[ViewerSocket, None] = {}
        """A set, kept in the order in which they came."""
        self._wakeup = Wakeup(scheduler.reactor)

    def add_viewer(self, viewer: ViewerSocket) -> None:
        viewer.feed = self
        self._viewers[viewer] = None

    def remove_viewer(self, viewer: ViewerSocket) -> None:
        self._viewers.pop(viewer, None)
        self._wakeup.wake()

    def match_changed(self, match: Match) -> None:
        self._wakeup.wake()

    async def run(self) -> None:
        """Send each change, until the result has been sent or no viewer is left."""
        self.match.watchers.append(self.match_changed)
        last_sent = self._replay.record.turns
        # The first clock starts with no turn being played, once every player has started up.
        was_preparing = self.match.phase is Phase.PREPARING
        while self._viewers:
            record = self._replay.record
            is_over = record.status is not Status.LIVE
            has_just_begun = was_preparing and self.match.phase is not Phase.PREPARING
            if record.turns == last_sent and not (is_over or has_just_begun):
                await self._wakeup.wait()
                continue
            was_preparing = False
            unsent = range(last_sent + 1, record.turns + 1)
            frames = await self._replays.frames(self._replay, unsent[-_FRAMES_PER_MESSAGE:])
            fields = b'"turns":%d,"frames":%s' % (record.turns, frames)
            fields += b',"move_age_ms":%s' % json_codec.encode(self._replay.move_age_ms)
            if is_over:
                fields += b',"match":%s' % self._replay.state()
            await self._scheduler.run_in_background(self._broadcast(b"{%s}" % fields))
            if is_over:
                return
            last_sent = record.turns
            await deferLater(self._scheduler.reactor, _SECONDS_BETWEEN_MESSAGES)

    def close(self) -> None:
        """Stop watching the match, and disconnect the viewers."""
        if self.match_changed in self.match.watchers:
            self.match.watchers.remove(self.match_changed)
        for viewer in list(self._viewers):
            viewer.send_close()

    def _broadcast(self, message: bytes) -> Steps[None]:
        """Send a message to every viewer, and drop any viewer that has too much left unread."""
        data = encode_message(message.decode())
        for count, viewer in enumerate(list(self._viewers), 1):
            unsent = viewer.socket.send(data)
            if unsent > self._limiter.limits.queued_output:
                viewer.socket.abort()
            if count % _VIEWERS_PER_STEP == 0:
                yield


class Feeds(Listener):
    """Keeps a `MatchFeed` running for each live match that has viewers."""

    def __init__(
        self, scheduler: Scheduler, limiter: ConnectionLimiter, replays: ReplayCache
    ) -> None:
        self._scheduler = scheduler
        self._limiter = limiter
        self._replays = replays
        self._feeds: dict[str, MatchFeed] = {}

    def has_viewers(self, match_id: str) -> bool:
        return match_id in self._feeds

    def accept_viewer(self, request: WebRequest, replay: ReplayFrames) -> None:
        """Make the request a WebSocket, send the match's state, and then follow it if it's live."""
        viewer = ViewerSocket(request, self._scheduler.timekeeper, self._limiter.limits)
        viewer.socket.send(encode_message(f'{{"match":{replay.state().decode()}}}'))
        match = self._scheduler.matches.get(replay.record.id)
        if not match:
            viewer.send_close()
        elif match.id in self._feeds:
            self._feeds[match.id].add_viewer(viewer)
        else:
            feed = MatchFeed(match, replay, self._scheduler, self._limiter, self._replays)
            self._feeds[match.id] = feed
            feed.add_viewer(viewer)
            Deferred.fromCoroutine(self._run(feed))

    def match_ended(self, match: Match) -> None:
        # A match doesn't tell its watchers when it is aborted.
        if feed := self._feeds.get(match.id):
            feed.match_changed(match)

    async def _run(self, feed: MatchFeed) -> None:
        try:
            await feed.run()
        except Exception:
            log.failure("the feed of match {match} hit a bug", match=feed.match.id)
        del self._feeds[feed.match.id]
        feed.close()
