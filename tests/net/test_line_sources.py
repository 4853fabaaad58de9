"""Every line reaches `lineReceived`, whether it comes from a socket, a pipe or a WebSocket."""

import socket
from contextlib import ExitStack

import pytest
from twisted.internet.epollreactor import EPollReactor
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET
from wsproto import ConnectionType, WSConnection, events

from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.core.timekeeper import Timekeeper
from gamed.engines.process import EngineProcess
from gamed.net.limits import ConnectionLimiter, Limits
from gamed.net.ports import CallableFactory
from gamed.web.play_socket import PlaySocket
from gamed.web.policy import WebPolicy
from gamed.web.request import WebRequest
from gamed.web.site import WebSite
from tests.support.daemon import PATIENCE, eventually
from tests.support.games import RACE, Racer


class RecordingRacer(Racer):
    def __init__(self, arena, limiter):
        super().__init__(arena, limiter)
        self.lines_received = []

    def lineReceived(self, line):
        self.lines_received.append(line)
        super().lineReceived(line)


class PlayPage(Resource):
    """Connects a WebSocket to the given player, as the route /play/ARENA does to a new one."""

    isLeaf = True

    def __init__(self, player):
        self._player = player

    def is_upload(self, request):
        return False

    def render(self, request):
        PlaySocket(WebRequest(request, self._player.limits, WebPolicy()), self._player)
        return NOT_DONE_YET


@pytest.fixture
def reactor():
    """A reactor that runs only within `run_until`."""
    reactor = EPollReactor()
    yield reactor
    reactor.disconnectAll()


@pytest.fixture
def player(reactor):
    arena = Arena(Scheduler(Timekeeper(reactor)), "race", RACE, RACE.settings())
    return RecordingRacer(arena, ConnectionLimiter(Limits()))


@pytest.fixture
def connect(reactor):
    """A function that serves a factory on loopback, and returns a socket connected to it."""
    with ExitStack() as sockets:

        def connect(factory):
            port = reactor.listenTCP(0, factory, interface="127.0.0.1").getHost().port
            return sockets.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE))

        yield connect


def run_until(reactor, condition):
    def is_met():
        reactor.iterate(0)
        return condition()

    eventually(is_met)


def test_lines_from_a_socket(reactor, player, connect):
    connect(CallableFactory(lambda: player)).sendall(b"ann\nping\n")
    run_until(reactor, lambda: player.transport and len(player.heard) == 2)
    assert player.lines_received == [b"ann", b"ping"]


def test_lines_from_an_engines_pipe(reactor, player):
    process = EngineProcess(reactor, player, ["printf", r"ann\nping\n"])
    run_until(reactor, lambda: process.ended.called)
    assert player.lines_received == [b"ann", b"ping"]


def test_lines_from_a_websocket(reactor, player, connect):
    sock = connect(WebSite(PlayPage(player), player.timekeeper, player.limiter))
    browser = WSConnection(ConnectionType.CLIENT)
    sock.sendall(browser.send(events.Request("localhost", "/")))
    run_until(reactor, lambda: player.transport)
    browser.receive_data(sock.recv(65536))
    assert isinstance(next(browser.events()), events.AcceptConnection)
    for line in ("ann", "ping"):
        sock.sendall(browser.send(events.TextMessage(line)))
    run_until(reactor, lambda: len(player.heard) == 2)
    assert player.lines_received == [b"ann", b"ping"]
