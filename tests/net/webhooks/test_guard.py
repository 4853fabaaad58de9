"""Nothing here touches a network: names come from a table, and connections go to memory."""

from ipaddress import ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.defer import Deferred
from twisted.internet.error import ConnectBindError, ConnectionRefusedError
from twisted.internet.testing import MemoryReactorClock
from twisted.python.failure import Failure

from gamed.core.timekeeper import Timekeeper
from gamed.net.limits import ConnectionLimiter, Limits
from gamed.net.webhooks.client import NO_SOCKET, WebhookClient
from gamed.net.webhooks.guard import CheckedUrl, Guard, UrlForbidden
from gamed.net.webhooks.lookups import LOOKUP_TIME, TooManyLookups
from gamed.net.webhooks.url import UrlRefused, parse_url
from gamed.web.policy import WebPolicy

PUBLIC, PUBLIC_6, DAEMONS_ADDRESS = "93.184.216.34", "2606:2800:220:1::1", "93.184.216.99"
STRANGER = "198.51.100.7"


class Resolver:
    def __init__(self, names):
        self.names, self.asked, self.stuck = names, [], []

    def resolveHostName(self, receiver, name):
        self.asked.append(name)
        if name.startswith("stuck"):
            self.stuck.append(receiver)
            return
        for host in self.names.get(name, ()):
            receiver.addressResolved((IPv6Address if ":" in host else IPv4Address)("TCP", host, 0))
        receiver.resolutionComplete()


class SimulatedNetwork:
    """A guard, with a resolver and a reactor that are in memory."""

    def __init__(self, allow=(), names=None, **limits):
        self.reactor = MemoryReactorClock()
        self.timekeeper = Timekeeper(self.reactor)
        self.resolver = Resolver(names or {"bot.example": [PUBLIC]})
        self.policy = WebPolicy(allow=list(map(ip_network, allow)), own_ports={7180})
        limiter, local_addresses = (
            ConnectionLimiter(Limits(**limits)),
            {ip_address(DAEMONS_ADDRESS)},
        )
        self.guard = Guard(
            self.timekeeper, limiter, self.policy, self.resolver, lambda: local_addresses
        )

    def begin(self, url, caller=None):
        outcome = []
        Deferred.fromCoroutine(self.guard.check(parse_url(url), caller)).addBoth(outcome.append)
        return outcome

    def check(self, url, caller=None):
        (outcome,) = self.begin(url, caller)
        return outcome.value if isinstance(outcome, Failure) else outcome


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "\uff11\uff12\uff17.0.0.1"),
        *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "192.0.0.9"),
        *("0.0.0.0", "0", "224.0.0.1", "255.255.255.255", "198.18.0.1"),
        *("[::1]", "[::]", "[::ffff:127.0.0.1]", "[::ffff:100.64.0.1]", "[::127.0.0.1]"),
        *("[64:ff9b::7f00:1]", "[2002:7f00:1::]", "[2001::1]", "[fec0::1]", "[fe80::1]"),
        *("[fd00::1]", "[ff0e::1]"),
    ],
)
def test_an_address_that_is_not_public_is_refused_and_the_key_is_named(host):
    network = SimulatedNetwork()
    refusal = network.check(f"http://{host}:8000/")
    assert isinstance(refusal, UrlForbidden) and "webhooks.allow" in str(refusal)
    assert not network.resolver.asked and not network.reactor.tcpClients


@pytest.mark.parametrize("host", [PUBLIC, f"[{PUBLIC_6}]", "[64:ff9b::5db8:d822]", "BOT.example"])
def test_a_public_address_passes(host):
    assert isinstance(SimulatedNetwork().check(f"https://{host}", STRANGER), CheckedUrl)


def test_every_address_of_a_name_is_checked():
    network = SimulatedNetwork(names={"mixed.example": [PUBLIC, PUBLIC_6, "10.0.0.1"]})
    assert isinstance(network.check("http://mixed.example"), UrlForbidden)
    network.policy.allow = [ip_network("10.0.0.0/8")]
    assert network.check("http://mixed.example").addresses == (PUBLIC, "10.0.0.1", PUBLIC_6)


def test_loopback_is_only_for_callers_on_the_same_host():
    network = SimulatedNetwork(["127.0.0.0/8", "10.0.0.0/8"], {"localhost": ["::1", "127.0.0.1"]})
    assert network.check("http://localhost:8000").addresses == ("127.0.0.1",)
    for host in ("localhost", "127.0.0.1", "[::ffff:127.0.0.1]"):
        assert isinstance(network.check(f"http://{host}:8000", STRANGER), UrlForbidden)
    assert isinstance(network.check("http://10.1.2.3", STRANGER), CheckedUrl)


def test_no_allowance_covers_the_unspecified_address():
    network = SimulatedNetwork(["0.0.0.0/0", "::/0"])
    assert all("127.0.0.1" in str(network.check(f"http://{host}")) for host in ("0.0.0.0", "[::]"))


def test_the_daemons_own_ports_are_refused_only_on_its_own_addresses():
    network = SimulatedNetwork(["127.0.0.0/8"])
    for host in ("127.0.0.1", "127.9.9.9", DAEMONS_ADDRESS):
        assert "own ports" in str(network.check(f"http://{host}:7180"))
    assert isinstance(network.check(f"http://{PUBLIC}:7180"), CheckedUrl)


@pytest.mark.parametrize(
    ("url", "hint"),
    [
        ("secret.example:8000", "http://"),
        ("ftp://secret.example", "http://"),
        ("file:///secret", "http://"),
        ("", "http://"),
        ("http:///secret", "host"),
        ("http://secret..example", "host"),
        ("http://[secret", "host"),
        ("http://[fe80::1%25secret]", "host"),
        (f"http://{'secret' * 11}.example", "host"),
        ("http://secret.example:0", "port"),
        ("http://secret.example:65536", "port"),
        ("http://secret.example:secret", "port"),
        ("http://me:secret@bot.example", "password"),
        ("http://secret.example/\r\nX: y", "control"),
        ("http://secret.example\\@bot.example", "backslash"),
        (f"http://bot.example/{'secret' * 400}", "longer"),
    ],
)
def test_a_malformed_url_is_explained_and_not_repeated(url, hint):
    with pytest.raises(UrlRefused, match=hint) as refusal:
        parse_url(url)
    assert "secret" not in str(refusal.value)


def test_spellings_of_one_url_are_equal():
    url = parse_url(" HTTP://Bücher.example:80/a/é/?k=1#top ")
    assert url == parse_url("http://xn--bcher-kva.example/a/%C3%A9?k=1")
    assert (url.authority, url.under("tick")) == ("xn--bcher-kva.example", "/a/%C3%A9/tick?k=1")
    assert parse_url("https://[::1]:80").authority == "[::1]:80"
    assert "example" not in repr(url) + repr(CheckedUrl(url, ()))


@given(st.sampled_from(["", "http://", "https://[", "http://a/", "http://a:"]), st.text())
def test_any_text_is_refused_or_makes_a_request_line_of_plain_ascii(start, rest):
    try:
        url = parse_url(start + rest)
    except UrlRefused:
        return
    sent = url.authority + url.under("tick")
    assert sent.isascii() and sent.isprintable() and " " not in sent


def test_look_ups_are_limited_for_each_caller():
    network = SimulatedNetwork(lookups=2)
    outcomes = [network.check("http://bot.example", STRANGER) for _ in range(3)]
    assert list(map(type, outcomes)) == [CheckedUrl, CheckedUrl, TooManyLookups]
    assert "limits.lookups" in str(outcomes[2]) and len(network.resolver.asked) == 2
    assert isinstance(network.check("http://bot.example", "198.51.100.8"), CheckedUrl)
    assert isinstance(network.check(f"http://{PUBLIC}", STRANGER), CheckedUrl)
    network.reactor.advance(30)
    assert isinstance(network.check("http://bot.example", STRANGER), CheckedUrl)


def test_stuck_look_ups_end_in_time_and_leave_threads_for_others():
    network = SimulatedNetwork()
    outcomes = [network.begin(f"http://stuck{number}.example", STRANGER) for number in range(20)]
    assert isinstance(network.check("http://bot.example", "198.51.100.8"), CheckedUrl)
    network.reactor.advance(LOOKUP_TIME)
    assert all("didn't resolve within" in str(outcome.value) for (outcome,) in outcomes)
    for receiver in network.resolver.stuck:
        receiver.resolutionComplete()
    assert len(network.resolver.stuck) == 3 and not network.reactor.getDelayedCalls()


def test_an_unknown_name_is_refused():
    assert "no address" in str(SimulatedNetwork().check("http://nowhere.example"))


def start_call(network, url):
    faults = []
    client = WebhookClient(network.timekeeper, network.check(url), 1024, lambda: None)
    client.call(client.request_head("POST", "tick"), b"{}", None, faults.append)
    return faults


def fail_last_connection(network, error):
    network.reactor.tcpClients[-1][2].clientConnectionFailed(None, Failure(error))


def test_only_the_checked_addresses_are_called_whatever_the_name_says_later():
    network = SimulatedNetwork(names={"bot.example": [PUBLIC_6, PUBLIC]})
    faults = start_call(network, "http://bot.example:8000")
    network.resolver.names["bot.example"] = ["10.0.0.1"]
    fail_last_connection(network, ConnectionRefusedError())
    assert not faults
    fail_last_connection(network, ConnectionRefusedError())
    assert [client[:2] for client in network.reactor.tcpClients] == [
        (PUBLIC, 8000),
        (PUBLIC_6, 8000),
    ]
    assert "nothing is listening" in faults[0].detail and network.resolver.asked == ["bot.example"]


def test_the_daemons_lack_of_sockets_is_told_from_a_bots_fault():
    network = SimulatedNetwork()
    faults = start_call(network, "http://bot.example")
    fail_last_connection(network, ConnectBindError(24))
    assert faults[0] is NO_SOCKET
