"""Redirects, between servers on loopback. Other addresses are only checked, and never called."""

from ipaddress import ip_network

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread

from gamed.core.timekeeper import Timekeeper
from gamed.games.battlesnake.game import GAME
from gamed.games.testing import SimulatedHost
from gamed.net.webhooks.guard import AllowAnyAddress, CheckedUrl, Guard, UrlForbidden
from gamed.net.webhooks.redirects import MOST_REDIRECTS, RedirectingClient, own_port_only
from gamed.net.webhooks.url import parse_url
from tests.net.webhooks.servers import response
from tests.support.daemon import PATIENCE

OK = (200, b"{}")


def redirect(location, status=307):
    return response(b"moved", status, f"Location: {location}\r\n")


def at(url, address="127.0.0.1"):
    return CheckedUrl(parse_url(url), (address,))


def guard(**policy):
    host = SimulatedHost(GAME)
    return Guard(host.scheduler.timekeeper, host.limiter, AllowAnyAddress(**policy))


def call(client, body=b"[1]"):
    outcome = Deferred()
    head = client.request_head("POST", "move")
    client.call(head, body, lambda *reply: outcome.callback(reply), outcome.callback)
    return outcome


async def outcome_of(client, body=b"[1]"):
    return await call(client, body).addTimeout(PATIENCE, reactor)


@pytest.fixture
def client_of():
    made = []

    def make(url, check=own_port_only):
        made.append(RedirectingClient(Timekeeper(reactor), at(url), 10_000, lambda: None, check))
        return made[-1]

    yield make
    for client in made:
        client.disconnect()


@pytest.mark.parametrize(
    ("status", "method", "body"),
    [*((n, "POST", b"[1]") for n in (307, 308)), *((n, "GET", b"") for n in (301, 302, 303))],
)
@ensureDeferred
async def test_only_307_and_308_keep_the_body(web_bot, client_of, status, method, body):
    server = web_bot(lambda r: redirect("move/?a=b", status) if r.path == "/x/move" else response())
    assert await outcome_of(client_of(f"{server.url}/x")) == OK
    last = server.requests[-1]
    assert (last.method, last.path, last.body, last.connection) == (method, "/x/move/?a=b", body, 1)


@ensureDeferred
async def test_another_origin_is_checked_once_and_keeps_its_connection(web_bot, client_of):
    other, checked = web_bot(lambda request: response(request.body)), []

    async def check(bot, url):
        checked.append(url.port)
        return await guard().check_redirect(bot, url, None)

    client = client_of(web_bot(lambda _: redirect(f"{other.url}/there")).url, check)
    for body in [b"%d" % n for n in range(2 * MOST_REDIRECTS)]:
        assert await outcome_of(client, body) == (200, body)
    assert (checked, other.connections, set(other.paths())) == ([other.port], 1, {"/there"})
    client.disconnect()
    await deferToThread(other.wait_for_close)


@ensureDeferred
async def test_a_loop_between_two_origins_ends(web_bot, client_of):
    one = web_bot(lambda _: redirect(two.url))
    two = web_bot(lambda _: redirect(one.url))
    client = client_of(one.url, lambda bot, url: guard().check_redirect(bot, url, None))
    assert f"after {MOST_REDIRECTS} others" in (await outcome_of(client)).detail
    assert len(one.requests + two.requests) == 1 + MOST_REDIRECTS


@ensureDeferred
async def test_what_the_guard_refuses_is_not_called_or_quoted(web_bot, client_of):
    other = web_bot(lambda _: response())
    strict = guard(own_ports=[other.port])
    server = web_bot(lambda _: redirect(f"{other.url}/s3cret"))
    client = client_of(server.url, lambda bot, url: strict.check_redirect(bot, url, None))
    fault = await outcome_of(client)
    assert "the daemon's own ports" in fault.detail and "s3cret" not in fault.detail
    assert not other.connections


@ensureDeferred
async def test_a_call_that_is_dropped_during_the_check_goes_no_further(web_bot, client_of):
    other, asked, allowed = web_bot(lambda _: response()), Deferred(), Deferred()

    async def check(bot, url):
        asked.callback(None)
        return await allowed

    server = web_bot(lambda r: redirect(other.url) if r.body == b"old" else response())
    client = client_of(server.url, check)
    old = call(client, b"old")
    await asked
    new = call(client, b"new")
    allowed.callback(at(other.url))
    assert await new == OK and not old.called and not other.connections


@pytest.mark.parametrize("location", ["ftp://127.0.0.1/", "http://[oops/", "http://a:b@127.0.0.1/"])
@ensureDeferred
async def test_a_location_that_is_no_bots_url_is_a_fault(web_bot, client_of, location):
    fault = await outcome_of(client_of(web_bot(lambda _: redirect(location)).url))
    assert fault.detail.startswith("its redirect was not followed")


@ensureDeferred
async def test_a_server_that_gamed_runs_can_redirect_only_to_its_own_port(web_bot, client_of):
    other = web_bot(lambda _: response())

    def answer(request):
        port = server.port if request.body == b"own" else other.port
        return redirect(f"http://localhost:{port}/b") if request.path == "/move" else response()

    server = web_bot(answer)
    client = client_of(server.url)
    assert await outcome_of(client, b"own") == OK
    assert "only to its own port" in (await outcome_of(client, b"other")).detail
    assert not other.connections


@pytest.mark.parametrize(
    ("bot", "target"),
    [("93.184.216.34", "10.0.0.1"), ("93.184.216.34", "127.0.0.1"), ("10.0.0.1", "127.0.0.1")],
)
@ensureDeferred
async def test_a_redirect_may_lead_outward_but_not_inward(bot, target):
    anywhere = guard(allow=[ip_network("0.0.0.0/0")])
    outer, inner = at(f"http://{bot}", bot), at(f"http://{target}", target)
    assert await anywhere.check_redirect(inner, outer.url, None) == outer
    with pytest.raises(UrlForbidden, match="more private"):
        await anywhere.check_redirect(outer, inner.url, None)
