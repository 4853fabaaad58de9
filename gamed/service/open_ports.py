"""The ports on which the daemon listens, which a reload changes all together or not at all."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from twisted.internet.address import IPv4Address, IPv6Address, UNIXAddress
from twisted.internet.defer import maybeDeferred
from twisted.internet.interfaces import IListeningPort, IProtocolFactory

from gamed.net import ports
from gamed.net.endpoints import port_number
from gamed.net.ports import CannotListen, ReloadableFactory
from gamed.util.reactor import Reactor
from gamed.util.wording import Where, dotted

_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class _PortKey(NamedTuple):
    """Identifies a port from one config to the next. If either part changes, it is a new port."""

    section: Where
    endpoint: str

    @property
    def number_or_endpoint(self) -> int | str:
        """Two ports for which this is equal can't be open at the same time."""
        return port_number(self.endpoint) or self.endpoint


@dataclass
class OpenPort:
    """A port that is listening, and the ways to describe it to the operator."""

    section: Where
    """The section of the config that it serves, such as `("web",)` or `("arenas", "gomoku")`."""
    endpoint: str
    factory: ReloadableFactory
    port: IListeningPort

    @property
    def secure(self) -> bool:
        return self.endpoint.startswith(("ssl:", "tls:"))

    @property
    def number(self) -> int | None:
        """The number of the TCP port, or None for a Unix socket."""
        bound = self._bound_to
        return None if isinstance(bound, UNIXAddress) else bound.port

    @property
    def address(self) -> str:
        """The host and the port's number, or the path of a Unix socket."""
        bound = self._bound_to
        if isinstance(bound, UNIXAddress):
            return (bound.name or b"").decode()
        return _host_and_port(bound.host, bound.port)

    @property
    def local_host(self) -> str:
        """The host by which a client on this machine reaches a TCP port."""
        bound = self._bound_to
        assert not isinstance(bound, UNIXAddress)
        return _LOOPBACK_FOR_WILDCARD.get(bound.host, bound.host)

    @property
    def hint(self) -> str:
        """A command or a URL with which to try the port from this machine."""
        if self.number is None:
            return f"nc -U {self.address}"
        address = _host_and_port(self.local_host, self.number)
        if self.section == ("web",):
            scheme = "https" if self.secure else "http"
            return f"{scheme}://{address}/"
        if self.secure:
            return f"openssl s_client -quiet {address}"
        return f"telnet {self.local_host} {self.number}"

    @property
    def _bound_to(self) -> IPv4Address | IPv6Address | UNIXAddress:
        bound = self.port.getHost()
        assert isinstance(bound, IPv4Address | IPv6Address | UNIXAddress)
        return bound


def _host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class OpenPorts:
    """Opens and closes ports, so that they are the ones that the config asks for.

    The config's ports are given as pairs of a section and an endpoint, along with the factory for
    each section.
    """

    def __init__(self, reactor: Reactor) -> None:
        self._reactor = reactor
        self._open: dict[_PortKey, OpenPort] = {}

    def all(self) -> list[OpenPort]:
        return list(self._open.values())

    def for_section(self, *section: str) -> list[OpenPort]:
        return [port for port in self._open.values() if port.section == section]

    def open(
        self, wanted: Iterable[tuple[Where, str]], factories: Mapping[Where, IProtocolFactory]
    ) -> None:
        """Open the first ports, as the daemon starts. Raises `CannotListen`."""
        for section, endpoint in wanted:
            self._listen(_PortKey(section, endpoint), ReloadableFactory(factories[section]))

    async def change(
        self, wanted: Iterable[tuple[Where, str]], factories: Mapping[Where, IProtocolFactory]
    ) -> list[OpenPort]:
        """Listen on just these ports, and return the new ones. On `CannotListen`, nothing changes.

        A port that stays keeps its connections and its backlog, and reads its certificate again.
        """
        before = dict(self._open)
        new_factories = {
            _PortKey(section, endpoint): factories[section] for section, endpoint in wanted
        }
        new_tls = {}
        try:
            await self._open_missing(new_factories)
            for key, factory in new_factories.items():
                with _naming_section(key):
                    new_tls[key] = ports.with_tls(key.endpoint, factory)
        except CannotListen:
            await self._go_back_to(before)
            raise
        await self._close([key for key in self._open if key not in new_factories])
        for key, port in self._open.items():
            port.factory.inner = new_factories[key]
            port.factory.tls = new_tls[key]
        return [port for key, port in self._open.items() if key not in before]

    async def close(self, top_section: str | None = None) -> None:
        """Close the ports under one top-level section of the config, or else all ports."""
        await self._close([key for key in self._open if top_section in (None, key.section[0])])

    async def _open_missing(self, wanted: dict[_PortKey, IProtocolFactory]) -> None:
        """Open the wanted ports that aren't open yet, closing only the old ones in their way."""
        unwanted = {key.number_or_endpoint: key for key in self._open if key not in wanted}
        missing = [key for key in wanted if key not in self._open]
        # Those that need an old port's number come last, so that most failures close nothing.
        missing.sort(key=lambda key: key.number_or_endpoint in unwanted)
        for key in missing:
            if in_the_way := unwanted.get(key.number_or_endpoint):
                if in_the_way.endpoint.startswith("systemd:"):
                    raise CannotListen(
                        f"{dotted(key.section)}: moving a systemd socket needs a restart"
                    )
                if in_the_way in self._open:
                    await self._close([in_the_way])
            self._listen(key, ReloadableFactory(wanted[key]))

    async def _go_back_to(self, before: dict[_PortKey, OpenPort]) -> None:
        await self._close([key for key in self._open if key not in before])
        for key, old_port in before.items():
            if key not in self._open:
                self._listen(key, old_port.factory)

    def _listen(self, key: _PortKey, factory: ReloadableFactory) -> None:
        with _naming_section(key):
            port = ports.listen(self._reactor, key.endpoint, factory)
        self._open[key] = OpenPort(key.section, key.endpoint, factory, port)

    async def _close(self, keys: list[_PortKey]) -> None:
        """Tell all of these ports to close, and then wait until they have."""
        closings = [maybeDeferred(self._open.pop(key).port.stopListening) for key in keys]
        for closing in closings:
            await closing


@contextmanager
def _naming_section(key: _PortKey) -> Iterator[None]:
    """Begin the text of any `CannotListen` with the section of the config that caused it."""
    try:
        yield
    except CannotListen as error:
        raise CannotListen(f"{dotted(key.section)}: {error}") from None
