"""Checking a stranger's URL, so that the daemon can't be used to reach private networks.

A name is resolved once, before any clock starts. Every address is checked, and only those are
ever connected to, so a name that changes its answer gains nothing.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Network, ip_address
from typing import Protocol

import psutil
from twisted.internet.interfaces import IHostnameResolver

from gamed.core.timekeeper import Timekeeper
from gamed.net.addresses import Address
from gamed.net.limits import ConnectionLimiter
from gamed.net.twisted_private.own_socket import SocketMaker
from gamed.net.webhooks.lookups import NameLookups
from gamed.net.webhooks.url import BotUrl, UrlRefused, literal

_MOST_ADDRESSES = 4
_UNICAST_6 = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_THIS_HOST = IPv4Network("0.0.0.0/8")
# These aren't public, though some versions of `ipaddress` say so. Some tunnel to any IPv4 address.
_SPECIAL = (
    IPv4Network("192.0.0.0/24"),
    IPv4Network("192.88.99.0/24"),
    IPv6Network("2001::/23"),
    IPv6Network("2002::/16"),
    IPv6Network("3fff::/20"),
)


class UrlForbidden(UrlRefused):
    """The URL is well formed, but leads where bots may not be."""


class AddressPolicy(Protocol):
    """Where bots may be. It is read at each check, so a reload may change it in place."""

    @property
    def allow(self) -> Collection[IPv4Network | IPv6Network]:
        """Networks that aren't public, and that bots may be in all the same."""

    @property
    def own_ports(self) -> Collection[int]: ...


@dataclass(frozen=True)
class AllowAnyAddress:
    """The policy for a URL that the operator gives on the command line."""

    allow: Collection[IPv4Network | IPv6Network] = (IPv4Network("0.0.0.0/0"), IPv6Network("::/0"))
    own_ports: Collection[int] = ()


@dataclass(frozen=True)
class PublicAddressesOnly:
    """The policy for a stranger's URL where no config allows more."""

    allow: Collection[IPv4Network | IPv6Network] = ()
    own_ports: Collection[int] = ()


@dataclass(frozen=True, repr=False)
class CheckedUrl:
    """A URL that the guard has accepted, and the only addresses that may be used for it."""

    url: BotUrl
    addresses: tuple[str, ...]
    make_socket: SocketMaker | None = None
    """For a server in the sandbox, this makes the sockets that can reach it."""


def interface_addresses() -> set[Address]:
    bound = (entry.address for entries in psutil.net_if_addrs().values() for entry in entries)
    return {address for text in bound if (address := literal(text.partition("%")[0]))}


def is_public(address: Address) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _UNICAST_6:
        return False
    return address.is_global and not (
        address.is_multicast or any(address in network for network in _SPECIAL)
    )


def _privacy(text: str) -> int:
    """0 for a public address, 2 for a loopback one, and 1 for any other."""
    address = ip_address(text)
    return (not is_public(address)) + address.is_loopback


class Guard:
    """Resolves URLs, and refuses those that lead where the policy doesn't allow."""

    def __init__(
        self,
        timekeeper: Timekeeper,
        limiter: ConnectionLimiter,
        policy: AddressPolicy,
        resolver: IHostnameResolver | None = None,
        own_addresses: Callable[[], Collection[Address]] = interface_addresses,
    ) -> None:
        self.limiter = limiter
        self._policy = policy
        self._lookups = NameLookups(timekeeper, limiter, resolver)
        self._own_addresses = own_addresses

    async def check(self, url: BotUrl, caller: str | None) -> CheckedUrl:
        """Resolve a URL, or raise `UrlRefused`. `caller` is None on the daemon's own host."""
        written_out = literal(url.host)
        addresses = [written_out] if written_out else await self._lookups.resolve(url.host, caller)
        if all(address.is_loopback for address in addresses):
            # localhost is both 127.0.0.1 and ::1, and allowing either is meant to allow it.
            addresses = list(filter(self._allowed, addresses)) or addresses
        for address in addresses:
            self._check_address(address, url.port, caller)
        # Many hosts have an IPv6 address and no route for it.
        addresses.sort(key=lambda address: address.version)
        return CheckedUrl(url, tuple(map(str, addresses[:_MOST_ADDRESSES])))

    async def check_redirect(self, bot: CheckedUrl, url: BotUrl, caller: str | None) -> CheckedUrl:
        """Check where a bot has redirected a call to, as if `caller` had given that URL.

        Whoever allows private addresses means those of their own bots. So a redirect may also not
        lead from a public address to a private one, or from any other to this host's loopback.
        """
        target = await self.check(url, caller)
        if max(map(_privacy, target.addresses)) > min(map(_privacy, bot.addresses)):
            raise UrlForbidden("it leads to an address that is more private than the bot's own")
        return target

    def _allowed(self, address: Address) -> bool:
        return any(address in network for network in self._policy.allow)

    def _check_address(self, address: Address, port: int, caller: str | None) -> None:
        if address.is_unspecified or address.is_multicast or address in _THIS_HOST:
            raise UrlForbidden(
                "the URL's address is that of no one host, so webhooks.allow can't cover it; "
                "for a bot on the daemon's own host, write 127.0.0.1"
            )
        if address.is_loopback and caller is not None:
            raise UrlForbidden(
                "the URL leads to the daemon's own host, which only a caller on that host may "
                "name, whatever webhooks.allow says; give a public address, or use the line port"
            )
        if not is_public(address) and not self._allowed(address):
            raise UrlForbidden(
                "the URL leads to an address that isn't public; give one that is, use the line "
                "port, or have the operator list its network in webhooks.allow"
            )
        if port in self._policy.own_ports and (
            address.is_loopback or address in self._own_addresses()
        ):
            raise UrlForbidden(
                "the URL leads to one of the daemon's own ports; give the bot's port"
            )
