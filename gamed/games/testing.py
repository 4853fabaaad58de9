"""Testing a game's protocol with no sockets and no waiting. docs/adding-a-game.md has an example.

The real scheduler, arena and match loop run on Twisted's `task.Clock`, so time passes only when a
test says so. Clients are wired straight to the game's protocol.
"""

from collections.abc import Mapping
from typing import cast

from twisted.internet.protocol import Protocol
from twisted.internet.task import Clock

from gamed.core.arena import Arena
from gamed.core.match import Match
from gamed.core.record import Record
from gamed.core.replay import verify
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.settings import Settings
from gamed.core.timekeeper import Timekeeper
from gamed.hosted import HostedGame
from gamed.net.limits import ConnectionLimiter, Limits
from gamed.net.lines import LineProtocol
from gamed.net.link import Link
from gamed.util.reactor import Reactor


class SimulatedHost(Listener):
    """A daemon with one arena, whose settings are given as keywords.

    Every match that ends is also replayed from its record, and must give the same result.
    """

    def __init__(
        self, game: HostedGame, limits: Mapping[str, object] | None = None, **settings: object
    ) -> None:
        self.clock = Clock()
        self.game = game
        self.limiter = ConnectionLimiter(Limits.model_validate(limits or {}))
        timekeeper = Timekeeper(cast(Reactor, self.clock))
        self.scheduler = Scheduler(timekeeper, self.limiter.limits.handshake)
        self.scheduler.listeners.append(self)
        self.arenas: dict[str, Arena] = {}
        self.arena = self.add_arena(game.name, game, game.settings.model_validate(settings))
        self.started: list[Match] = []
        self.records: list[Record] = []
        """The records of the matches that have ended."""
        self._verified = 0

    def add_arena(self, name: str, game: HostedGame, settings: Settings) -> Arena:
        self.arenas[name] = Arena(self.scheduler, name, game, settings)
        return self.arenas[name]

    def connect(self) -> "SimulatedClient":
        return SimulatedClient(self, self.game.protocol(self.arena, self.limiter))

    def advance(self, seconds: float) -> None:
        """Let time pass, and run each timer at its own moment."""
        clock, end = self.clock, self.clock.seconds() + seconds
        while calls := clock.getDelayedCalls():
            due = min(call.getTime() for call in calls)
            if due > end:
                break
            clock.advance(max(0, due - clock.seconds()))
        clock.advance(max(0, end - clock.seconds()))
        for record in self.records[self._verified :]:
            verify(self.game, record)
        self._verified = len(self.records)

    def results(self) -> dict[str, tuple[int | None, str | None]]:
        """Each player's rank and reason in the last match that ended, by name."""
        return {player.name: (player.rank, player.reason) for player in self.records[-1].players}

    def match_started(self, match: Match) -> None:
        self.started.append(match)

    def match_ended(self, match: Match) -> None:
        self.records.append(match.record)


class SimulatedClient(Link):
    """The player's end of a connection."""

    def __init__(self, host: SimulatedHost, protocol: LineProtocol) -> None:
        self.host = host
        self.protocol = protocol
        self._receiver: Protocol = protocol
        self._received = b""
        protocol.makeConnection(self)

    @property
    def is_closed(self) -> bool:
        return self.disconnecting

    def say(self, *lines: str | bytes) -> None:
        """Send each text as a line, or bytes as they are, and let whatever is then due happen."""
        for line in lines:
            self._receiver.dataReceived(line if isinstance(line, bytes) else f"{line}\n".encode())
            self.host.advance(0)

    def heard(self) -> list[str]:
        """The lines that have come since the last call."""
        received, self._received = self._received, b""
        return received.decode(errors="replace").split("\n")[:-1]

    def hang_up(self) -> None:
        self._receiver.connectionLost()
        self.disconnecting = True
        self.host.advance(0)

    # The protocol calls these.

    def send(self, data: bytes) -> int:
        if not self.disconnecting:
            self._received += data
        return 0

    def redirect(self, receiver: Protocol) -> None:
        self._receiver = receiver

    def close(self) -> None:
        self.disconnecting = True
