"""A scheduler on a fake clock, with clients that are wired straight to a game's protocol."""

from twisted.internet.task import Clock

from gamed.core.arena import Arena
from gamed.core.replay import verify
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.timekeeper import Timekeeper
from gamed.net.limits import ConnectionLimiter, Limits
from gamed.net.link import Link


class Client(Link):
    def __init__(self, world, protocol):
        self.world = world
        self.protocol = protocol
        self._heard = b""
        protocol.makeConnection(self)

    def send(self, data):
        if not self.disconnecting:
            self._heard += data
        return 0

    def close(self):
        self.disconnecting = True

    @property
    def is_closed(self):
        return self.disconnecting

    def say(self, *lines):
        """Send each line, and let whatever is due happen."""
        for line in lines:
            self.protocol.dataReceived(line if isinstance(line, bytes) else f"{line}\n".encode())
            self.world.advance(0)

    def heard(self):
        """The lines that have come since the last call."""
        heard, self._heard = self._heard, b""
        return heard.decode(errors="replace").split("\n")[:-1]

    def hang_up(self):
        self.protocol.connectionLost()
        self.disconnecting = True
        self.world.advance(0)


class World(Listener):
    """One arena. Every match that ends is also replayed, and must give the same result."""

    def __init__(self, game, limits=None, **settings):
        self.clock = Clock()
        self.game = game
        self.limiter = ConnectionLimiter(Limits(**limits or {}))
        self.scheduler = Scheduler(Timekeeper(self.clock), self.limiter.limits.handshake)
        self.arenas = {}
        self.arena = self.add_arena(game.name, game, game.settings(**settings))
        self.scheduler.listeners.append(self)
        self.started = []
        self.records = []
        self._verified = 0

    def add_arena(self, name, game, settings):
        self.arenas[name] = Arena(self.scheduler, name, game, settings)
        return self.arenas[name]

    def connect(self):
        return Client(self, self.game.protocol(self.arena, self.limiter))

    def advance(self, seconds):
        """Move time on, running each timer at its own moment."""
        end = self.clock.seconds() + seconds
        while (calls := self.clock.getDelayedCalls()) and (
            due := min(call.getTime() for call in calls)
        ) <= end:
            self.clock.advance(max(0, due - self.clock.seconds()))
        self.clock.advance(max(0, end - self.clock.seconds()))
        for record in self.records[self._verified :]:
            verify(self.game, record)
        self._verified = len(self.records)

    def match_started(self, match):
        self.started.append(match)

    def match_ended(self, match):
        self.records.append(match.record)

    def results(self):
        """The last match's rank and reason for each name."""
        return {player.name: (player.rank, player.reason) for player in self.records[-1].players}
