import gzip
import ssl
import threading
from itertools import chain, repeat

import pytest
import trustme
from pytest_twisted import ensureDeferred
from twisted.internet import reactor
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from gamed.core.record import Fault, Reason
from gamed.core.timekeeper import Timekeeper
from gamed.net.webhooks.client import WebhookClient
from gamed.net.webhooks.guard import CheckedUrl
from gamed.net.webhooks.url import parse_url
from tests.net.webhooks.servers import CLOSE, response
from tests.support.daemon import PATIENCE

LARGEST_REPLY = 300_000
OK = (200, b"{}")
CHUNKS = b"\r\n2\r\n{}\r\n0\r\n\r\n"
GZIP = "Content-Encoding: gzip\r\n"


class Caller:
    def __init__(self, url):
        self.laps = 0
        target = CheckedUrl(parse_url(url), ("127.0.0.1",))
        self.client = WebhookClient(Timekeeper(reactor), target, LARGEST_REPLY, self._lap)

    def _lap(self):
        self.laps += 1

    def call(self, body=b"{}", method="POST", path="tick", may_never_end=False):
        """Return a Deferred that fires with the status and the body, or with a fault."""
        outcome = Deferred()
        request_head = self.client.request_head(method, path)
        self.client.call(
            request_head, body, lambda *reply: outcome.callback(reply), outcome.callback
        )
        return outcome if may_never_end else outcome.addTimeout(PATIENCE, reactor)


@pytest.fixture
def caller():
    made = []

    def make(url):
        made.append(Caller(url))
        return made[-1]

    yield make
    for each in made:
        each.client.disconnect()


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """A function that makes a server's context, signed by an authority that SSL_CERT_FILE names."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    def issue(name, authority=trusted):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return context

    return issue


@pytest.fixture(params=["http", "https"])
def http_or_https(request, web_bot, certificate):
    tls = certificate("127.0.0.1") if request.param == "https" else None
    return lambda answer: web_bot(answer, tls=tls)


@ensureDeferred
async def test_calls_share_one_connection_and_only_the_first_has_laps(http_or_https, caller):
    server = http_or_https(lambda request: response(request.body))
    bot = caller(f"{server.url}/my/bot/?key=1")
    assert await bot.call() == OK
    laps = bot.laps
    for body in (b"[1]", b"x" * 250_000, b"[2]"):
        assert await bot.call(body) == (200, body)
    assert server.connections == 1 and bot.laps == laps > 0
    assert set(server.paths()) == {"/my/bot/tick?key=1"}
    headers = server.requests[0].headers
    assert headers["host"] == f"127.0.0.1:{server.port}"
    assert (headers["content-type"], headers["content-length"]) == ("application/json", "2")


@ensureDeferred
async def test_a_get_has_no_body(web_bot, caller):
    server = web_bot(lambda request: response())
    assert await caller(server.url).call(None, "GET", "") == OK
    assert server.requests[0][:2] == ("GET", "/")
    assert "content-length" not in server.requests[0].headers


@pytest.mark.parametrize(
    "parts",
    [
        [b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n", b"{", b"}", CLOSE],
        [b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}", CLOSE],
        [response(headers="Connection: close\r\n")],
        [
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n",
            b"1\r\n}\r\n0\r\n\r\n",
        ],
        [b"HTTP/1.1 100 Continue\r\n\r\n", response()],
        [b"HTTP/1.1 200 OK\nContent-Length: 2\n\n{}"],
        [bytes([byte]) for byte in response()],
        [response() + b"and more"],
        [response() + response(b"[]")],
        [response(), CLOSE],
        [response(headers="content-length:  2\r\n")],
        [bytes([byte]) for byte in response(headers="Content-Length: 2\r\n" * 2)],
        [b"HTTP/1.1 100 Continue\r\n\r\n", response(headers="Content-Length: 2\r\n")],
        [b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n" + CHUNKS],
        [b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Length: 99\r\n" + CHUNKS],
        [response(gzip.compress(b"{}"), headers="Content-Encoding: GZip\r\n")],
        [response(headers="Content-Encoding: identity\r\nLocation: /made\r\n")],
    ],
    ids=[
        *("no length", "1.0", "close", "chunked", "continue", "bare LF", "dripped", "junk after"),
        *("two replies", "closes unannounced", "length twice", "length thrice, dripped"),
        *("continue, length twice", "length, chunked", "chunked, length", "gzip", "identity"),
    ],
)
@ensureDeferred
async def test_every_form_of_reply_is_read_call_after_call(http_or_https, caller, parts):
    bot = caller(http_or_https(lambda request: parts).url)
    assert [await bot.call() for _ in range(4)] == [OK] * 4


@pytest.mark.parametrize("farewell", [[CLOSE], [response(status=408), CLOSE]])
@ensureDeferred
async def test_a_stale_connection_is_replaced_and_the_call_made_again(
    http_or_https, caller, farewell
):
    server = http_or_https(lambda request: farewell if len(server.requests) == 2 else response())
    bot = caller(server.url)
    assert [await bot.call(b"1"), await bot.call(b"2")] == [OK, OK]
    assert [(r.body, r.connection) for r in server.requests] == [(b"1", 1), (b"2", 1), (b"2", 2)]


@ensureDeferred
async def test_a_new_connection_that_closes_is_not_tried_again(web_bot, caller):
    server = web_bot(lambda request: [CLOSE] if len(server.requests) > 1 else response())
    bot = caller(server.url)
    await bot.call()
    assert (await bot.call()).reason is Reason.DISCONNECTED
    assert server.connections == 2


@pytest.mark.parametrize(
    ("start", "filler", "detail"),
    [
        (b"HTTP/1.0 200 OK\r\n\r\n", b"secret" * 1000, "limits.request_size"),
        (b"HTTP/1.1 200 OK\r\n", b"Secret: secret\r\n" * 100, "limits.request_size"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 100, "limits.request_size"),
        (b"SSH-2.0-secret\r\n", CLOSE, "isn't HTTP"),
        (b"HTTP/1.1 200 secret", CLOSE, "isn't HTTP"),
        (b"HTTP/1.1 101 X\r\nConnection: upgrade\r\nUpgrade: secret\r\n\r\n", CLOSE, "isn't HTTP"),
    ],
    ids=["endless body", "endless head", "endless continues", "not HTTP", "cut short", "upgrade"],
)
@ensureDeferred
async def test_a_bad_reply_is_a_fault_that_does_not_quote_it(
    http_or_https, caller, start, filler, detail
):
    server = http_or_https(lambda request: chain([start], repeat(filler, 10_000)))
    fault = await caller(server.url).call()
    assert fault.reason is Reason.PROTOCOL_ERROR and detail in fault.detail
    assert "secret" not in repr(fault).lower() and str(server.port) not in repr(fault)


@pytest.mark.parametrize(
    ("reply", "detail"),
    [
        (response(headers="Content-Length: 3\r\n"), "isn't HTTP"),
        (response(gzip.compress(bytes(LARGEST_REPLY + 1)), headers=GZIP), "limits.request_size"),
        (response(b"\x1f\x8b" + b"x" * 20, headers=GZIP), "is gzip, but it is damaged"),
        (response(gzip.compress(b"{}")[:-5], headers=GZIP), "it is cut short"),
    ],
    ids=["two lengths", "too large unpacked", "damaged gzip", "cut gzip"],
)
@ensureDeferred
async def test_an_unreadable_body_is_a_fault_and_the_next_call_works(
    web_bot, caller, reply, detail
):
    bot = caller(web_bot(lambda request: reply if request.body == b"1" else response()).url)
    fault = await bot.call(b"1")
    assert fault.reason is Reason.PROTOCOL_ERROR and detail in fault.detail
    assert await bot.call(b"2") == OK


@ensureDeferred
async def test_the_plain_client_follows_no_redirect(web_bot, caller):
    elsewhere = web_bot(lambda request: response())
    server = web_bot(lambda _: response(status=307, headers=f"Location: {elsewhere.url}/\r\n"))
    assert (await caller(server.url).call())[0] == 307
    assert not elsewhere.connections


@ensureDeferred
async def test_a_late_reply_is_never_taken_for_the_next_calls(web_bot, caller):
    overtaken = threading.Event()

    def answer(request):
        if request.body == b"slow":
            overtaken.wait(PATIENCE)
        return response(request.body)

    server = web_bot(answer)
    bot = caller(server.url)
    await bot.call()
    slow, quick = bot.call(b"slow", may_never_end=True), bot.call(b"quick")
    overtaken.set()
    assert await quick == (200, b"quick") and not slow.called


@ensureDeferred
async def test_a_call_can_be_dropped_before_it_has_connected(web_bot, caller):
    server = web_bot(lambda request: response())
    bot = caller(server.url)
    dropped = bot.call(b"1", may_never_end=True)
    assert await bot.call(b"2") == OK
    assert not dropped.called and [request.body for request in server.requests] == [b"2"]


@ensureDeferred
async def test_a_reply_that_came_while_the_daemon_was_busy_is_read_before_any_timer(
    http_or_https, caller
):
    last = [b"HTTP/1.0 200 OK\r\n\r\n", b"{}", CLOSE]
    server = http_or_https(lambda request: last if request.body == b"last" else response())
    bot = caller(server.url)
    await bot.call()
    await deferLater(reactor, 0)
    outcome = bot.call(b"last")
    # This blocks the reactor, so it returns only if the request was written at once.
    server.wait_for_close()
    await deferLater(reactor, 0)
    assert outcome.called and await outcome == OK


@ensureDeferred
async def test_https_is_verified_for_the_name_and_not_the_address(web_bot, caller, certificate):
    names = []
    tls = certificate("bot.example")
    tls.sni_callback = lambda sock, name, context: names.append(name)
    server = web_bot(lambda request: response(), tls=tls)
    assert await caller(f"https://bot.example:{server.port}").call() == OK
    for host in ("other.example", "127.0.0.1"):
        fault = await caller(f"https://{host}:{server.port}").call()
        assert "not for the URL's host" in fault.detail
    assert names == ["bot.example", "other.example", None] and len(server.requests) == 1


@ensureDeferred
async def test_a_certificate_from_an_unknown_authority_is_refused(web_bot, caller, certificate):
    server = web_bot(lambda request: response(), tls=certificate("127.0.0.1", trustme.CA()))
    assert "trusted authority" in (await caller(server.url).call()).detail
    assert not server.requests


@ensureDeferred
async def test_the_wrong_scheme_is_a_fault(web_bot, caller, certificate):
    server = web_bot(lambda request: response(), tls=certificate("127.0.0.1"))
    assert isinstance(await caller(f"http://127.0.0.1:{server.port}").call(), Fault)
