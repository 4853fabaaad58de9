"""Each test here fails if Twisted changes something that gamed/net/twisted_private relies on.

They use Twisted alone wherever they can, so a failure points at Twisted and not at gamed.
"""

import os
import select
import socket
import subprocess
import sys
from importlib.metadata import requires

import pytest
import trustme
from OpenSSL import SSL
from twisted.internet import tcp
from twisted.internet.endpoints import serverFromString
from twisted.internet.epollreactor import EPollReactor
from twisted.internet.pollreactor import PollReactor
from twisted.internet.protocol import ClientFactory, Factory, Protocol
from twisted.internet.ssl import CertificateOptions
from twisted.internet.task import Clock
from twisted.internet.testing import StringTransport
from twisted.logger import capturedLogs, formatEvent
from twisted.protocols.basic import LineReceiver
from twisted.protocols.tls import TLSMemoryBIOFactory, TLSMemoryBIOProtocol
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Site

from gamed.net.ports import CallableFactory
from gamed.net.twisted_private import transports
from gamed.net.twisted_private.http_channel import (
    HookedChannel,
    InMemoryRequest,
    hand_over,
    is_connected,
)
from gamed.net.twisted_private.immediate_writer import socket_writer
from gamed.net.twisted_private.line_buffer import unfinished_line
from gamed.net.twisted_private.own_socket import connect_with
from gamed.net.twisted_private.pipes import InputPipe, OutputPipe
from gamed.net.twisted_private.poll_watcher import install_timekeeper, warn_if_timing_is_unfair
from gamed.net.twisted_private.ssl_endpoint import SslListenRecorder
from gamed.net.twisted_private.trust_roots import SystemRoots


class Recorder(Protocol):
    received = b""

    def dataReceived(self, data):
        self.received += data


@pytest.fixture
def reactor():
    """A reactor of the test's own, which runs only when the test calls `iterate`."""
    reactor = EPollReactor()
    yield reactor
    reactor.disconnectAll()


@pytest.fixture
def connect(reactor):
    """Make a real transport for a protocol, and return it with the peer's socket."""
    sockets = []

    def connect(protocol):
        with socket.create_server(("127.0.0.1", 0)) as server:
            peer = socket.create_connection(server.getsockname(), timeout=10)
            ours, _ = server.accept()
        sockets.extend((peer, ours))
        factory = CallableFactory(lambda: protocol)
        ours.setblocking(False)
        return reactor.adoptStreamConnection(ours.fileno(), socket.AF_INET, factory), peer

    yield connect
    for sock in sockets:
        sock.close()


@pytest.fixture
def key_and_chain(tmp_path):
    path = tmp_path / "server.pem"
    trustme.CA().issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(path)
    return path


def test_twisted_has_an_upper_bound():
    (twisted,) = (line for line in requires("gamed") if line.startswith("twisted"))
    assert "<" in twisted


def test_the_reactor_reads_each_file_while_the_watcher_dates_its_input(reactor, connect):
    timekeeper, dates = install_timekeeper(reactor), []
    protocol = Protocol()
    protocol.dataReceived = lambda data: dates.append(timekeeper.input_arrived_at)
    _, peer = connect(protocol)
    reactor.iterate(0)
    polled_at = timekeeper.input_handled_until
    peer.send(b"x")
    select.select([protocol.transport], [], [], 10)
    reactor.iterate(0)
    assert polled_at and dates == [polled_at]


def test_timers_follow_the_replaced_clock(reactor):
    timekeeper = install_timekeeper(reactor)
    before = timekeeper.now()
    assert before + 5 <= reactor.callLater(5, print).getTime() <= timekeeper.now() + 5


@pytest.mark.parametrize(("make_reactor", "warnings"), [(EPollReactor, 0), (PollReactor, 1)])
def test_only_another_reactor_gets_the_warning(make_reactor, warnings):
    reactor = make_reactor()
    install_timekeeper(reactor)
    with capturedLogs() as events:
        warn_if_timing_is_unfair(reactor)
    assert ["PollReactor" in formatEvent(event) for event in events] == [True] * warnings


def test_a_line_receiver_keeps_its_unfinished_line_in_its_buffer():
    receiver = LineReceiver()
    receiver.lineReceived = lambda line: None
    receiver.dataReceived(b"one\r\ntw")
    assert unfinished_line(receiver) == b"tw"


def test_a_transport_can_be_flushed_and_fed_without_the_reactor(connect):
    protocol = Recorder()
    stream, peer = connect(protocol)
    stream.write(b"now")
    transports.flush(stream)
    transports.deliver(stream, b"read ahead")
    assert (peer.recv(9), protocol.received) == (b"now", b"read ahead")


def test_a_transport_reads_no_more_than_its_buffer_size(reactor, connect):
    protocol = Recorder()
    stream, peer = connect(protocol)
    stream.bufferSize = 2
    peer.send(b"abc")
    reactor.iterate(10)
    assert protocol.received == b"ab"


def test_what_a_full_socket_refuses_follows_in_order(reactor, connect):
    stream, peer = connect(Protocol())
    writer, received = socket_writer(stream), bytearray()
    sent = [bytes([number]) * 2**20 for number in range(20)]
    assert max(map(writer.write, sent)) > 0 and not writer.idle
    while len(received) < 20 * 2**20:
        reactor.iterate(0)
        received += peer.recv(2**20)
    assert received == b"".join(sent) and writer.idle


def test_tls_writes_at_once_and_shows_its_socket_and_its_unread_records(
    reactor, connect, key_and_chain
):
    recorder = SslListenRecorder()
    serverFromString(recorder, f"ssl:1:privateKey={key_and_chain}").listen(Factory())
    inner, unread = Protocol(), []
    inner.dataReceived = lambda data: unread.append(transports.has_unread_tls_record(tls))
    factory = TLSMemoryBIOFactory(
        recorder.options, False, Factory.forProtocol(lambda: inner), Clock()
    )
    tls = factory.buildProtocol(None)
    stream, peer = connect(tls)
    assert isinstance(inner.transport, TLSMemoryBIOProtocol) and isinstance(stream, tcp.Connection)
    assert transports.socket_transport(inner.transport) is stream

    peer.setblocking(False)
    client = SSL.Connection(SSL.Context(SSL.TLS_METHOD), peer)
    client.set_connect_state()
    for _ in range(10_000):
        try:
            client.do_handshake()
            break
        except SSL.WantReadError:
            reactor.iterate(0.01)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)  # So both records come in one read.
    client.send(b"first")
    client.send(b"second")
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 0)
    while len(unread) < 2:
        reactor.iterate(0.01)
    assert unread == [True, False]

    reactor.iterate(0)
    socket_writer(inner.transport).write(b"now")
    peer.setblocking(True)
    assert client.recv(9) == b"now"


def test_an_ssl_endpoint_gives_its_address_and_options_to_listen_ssl(key_and_chain):
    recorder = SslListenRecorder()
    endpoint = f"ssl:7443:privateKey={key_and_chain}:interface=127.0.0.1:backlog=9"
    serverFromString(recorder, endpoint).listen(Factory())
    assert (recorder.port, recorder.interface, recorder.backlog) == (7443, "127.0.0.1", 9)
    assert recorder.options.extraCertChain == []


def test_certificate_options_ask_a_trust_root_to_add_its_roots(monkeypatch):
    contexts = []
    monkeypatch.setattr(SystemRoots, "_addCACertsToContext", lambda _, ctx: contexts.append(ctx))
    assert [CertificateOptions(trustRoot=SystemRoots()).getContext()] == contexts


def test_process_pipes_work_without_a_twisted_process(reactor):
    (reading, writing), events = os.pipe(), []
    output = OutputPipe(reactor, reading, events.append, lambda: events.append("end"))
    pipe = InputPipe(reactor, writing)
    pipe.writer.write(b"at once")
    output.read_now()
    assert events == [b"at once"]
    pipe.close_when_sent()
    while output.is_open:
        reactor.iterate(0.01)
    assert events == [b"at once", "end"]
    for file in (reading, writing):  # Each was closed, and exactly once.
        with pytest.raises(OSError):
            os.fstat(file)


class HttpConnection(Resource):
    """A site and one connection to it. `events` lists the channel's hooks and the requests."""

    isLeaf = True

    def __init__(self):
        self.events, self.requests, self.transport = [], [], StringTransport()
        site = Site(self, InMemoryRequest, timeout=None, reactor=Clock())
        site.protocol = HookedChannel
        self.channel = channel = site.buildProtocol(None)
        channel.check_body_size = self.events.append
        channel.request_received = lambda: self.events.append("received")
        channel.response_written = lambda: self.events.append("written")
        channel.makeConnection(self.transport)

    def render(self, request):
        self.requests.append(request)
        self.events.append(request.content.read())
        return NOT_DONE_YET


def test_an_http_channel_reports_each_step_of_a_request():
    http = HttpConnection()
    http.channel.dataReceived(b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n")
    assert http.events == [2]
    chunked = b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n\r\n"
    http.channel.dataReceived(b"hi" + chunked)
    http.requests[0].finish()
    assert http.events == [2, 2, "received", b"hi", "written", 0, 3, "received", b"abc"]
    assert is_connected(http.requests[1])
    http.channel.connectionLost()
    assert not is_connected(http.requests[1])


def test_a_requests_method_and_path_are_known_before_its_body_is_streamed():
    http, heads, parts = HttpConnection(), [], []

    def stream_body(request, length):
        heads.append((request.method, request.path, request.uri, length))
        return parts.append

    http.channel.stream_body = stream_body
    http.channel.dataReceived(b"POST /up?x=1 HTTP/1.1\r\nContent-Length: 4\r\n\r\nab")
    assert (heads, parts, http.events) == ([(b"POST", b"/up", b"/up?x=1", 4)], [b"ab"], [])
    http.channel.dataReceived(b"cd")
    assert (parts, http.events) == ([b"ab", b"cd"], ["received", b""])


@pytest.mark.parametrize("refused", [False, True])
def test_a_request_that_is_refused_by_its_length_gets_no_100_and_is_not_handled(refused):
    http = HttpConnection()
    http.channel.check_body_size = lambda size: setattr(http.channel, "refused", refused)
    head = b"POST / HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"
    http.channel.dataReceived(head + b"hi")
    assert (b"100 Continue" in http.transport.value()) == bool(http.requests) != refused


def test_an_http_connection_can_be_handed_over():
    http, protocol, lost = HttpConnection(), Recorder(), []
    protocol.connectionLost = lambda: lost.append(True)
    http.channel.dataReceived(b"GET / HTTP/1.1\r\n\r\n")
    assert http.transport.producer is http.channel
    assert hand_over(http.requests[0], protocol) is http.transport
    http.channel.dataReceived(b"no longer HTTP")
    http.channel.connectionLost()
    assert (protocol.received, lost, http.transport.value()) == (b"no longer HTTP", [True], b"")
    assert (http.transport.producer, http.transport.producerState) == (None, "producing")


def test_a_reactor_in_a_thread_lets_the_process_exit():
    program = """
from twisted.internet import reactor, threads
from gamed.net.twisted_private.reactor_thread import run_in_daemon_thread
run_in_daemon_thread(reactor)
print(threads.blockingCallFromThread(reactor, threads.deferToThread, str, "in the pool"))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.stdout == b"in the pool\n"


def test_a_client_connects_with_the_socket_that_it_is_given():
    reactor, given, protocol = EPollReactor(), socket.socket(), Protocol()
    given.setblocking(False)
    with socket.create_server(("127.0.0.1", 0)) as server:
        factory = ClientFactory.forProtocol(lambda: protocol)
        connect_with(reactor, lambda: given, *server.getsockname(), factory)
        for _ in range(10):
            reactor.iterate(0)
        assert protocol.transport.getHandle() is given
        assert server.accept()[1] == given.getsockname()
    given.close()
