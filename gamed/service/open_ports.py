"""The daemon's open ports, changed all together or not at all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from twisted.internet.defer import maybeDeferred

from gamed.net import ports
from gamed.net.endpoints import port_number
from gamed.net.ports import CannotListen, ReloadableFactory
from gamed.util.wording import Where, dotted

Key = tuple[Where, str]
"""The section of the config that a port is for, and its endpoint."""


@dataclass
class OpenPort:
    where: Where
    endpoint: str
    switch: ReloadableFactory
    port: Any

    @property
    def secure(self) -> bool:
        return self.endpoint.startswith(("ssl:", "tls:"))

    @property
    def number(self) -> int | None:
        return getattr(self.port.getHost(), "port", None)

    @property
    def address(self) -> str:
        bound = self.port.getHost()
        if self.number is None:
            return str(bound.name.decode())
        return _joined(bound.host, bound.port)

    @property
    def local_host(self) -> str:
        """Where to call it from this machine."""
        host: str = self.port.getHost().host
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)

    @property
    def hint(self) -> str:
        """A way to try it from this machine."""
        if self.number is None:
            return f"nc -U {self.address}"
        host = self.local_host
        if self.where == ("web",):
            return f"http{'s' * self.secure}://{_joined(host, self.number)}/"
        if self.secure:
            return f"openssl s_client -quiet {_joined(host, self.number)}"
        return f"telnet {host} {self.number}"


def _joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


class OpenPorts:
    def __init__(self, reactor: Any) -> None:
        self._reactor = reactor
        self._open: dict[Key, OpenPort] = {}

    def all(self) -> list[OpenPort]:
        return list(self._open.values())

    def of(self, *where: str) -> list[OpenPort]:
        return [own for own in self._open.values() if own.where == where]

    def open(self, wanted: Iterable[Key], by_section: dict[Where, Any]) -> None:
        for key in wanted:
            self._listen(key, ReloadableFactory(by_section[key[0]]))

    async def change(self, wanted: Iterable[Key], by_section: dict[Where, Any]) -> list[OpenPort]:
        """Listen on just these, and return the new ones. On `CannotListen` nothing has changed.

        A port that stays keeps its connections and its backlog, and gets its certificate anew.
        """
        before = dict(self._open)
        factories = {key: by_section[key[0]] for key in wanted}
        try:
            await self._bind(factories)
            tls = {key: _named(key, ports.with_tls, key[1], new) for key, new in factories.items()}
        except CannotListen:
            await self._close([key for key in self._open if key not in before])
            for key, old in before.items():
                if key not in self._open:
                    self._listen(key, old.switch)
            raise
        await self._close([key for key in self._open if key not in factories])
        for key, own in self._open.items():
            own.switch.inner, own.switch.tls = factories[key], tls[key]
        return [own for key, own in self._open.items() if key not in before]

    async def close(self, section: str | None = None) -> None:
        await self._close([key for key in self._open if section in (None, key[0][0])])

    async def _bind(self, factories: dict[Key, Any]) -> None:
        """Open the new ports: last those whose number an old one must first give up."""
        leaving = {port_number(key[1]) or key[1]: key for key in self._open}
        leaving = {spot: key for spot, key in leaving.items() if key not in factories}
        new = [
            (leaving.get(port_number(key[1]) or key[1]), key)
            for key in factories
            if key not in self._open
        ]
        for blocker, key in sorted(new, key=lambda pair: pair[0] is not None):
            if blocker and blocker[1].startswith("systemd:"):
                raise CannotListen(f"{dotted(key[0])}: moving a systemd socket needs a restart")
            if blocker in self._open:
                await self._close([blocker])
            self._listen(key, ReloadableFactory(factories[key]))

    def _listen(self, key: Key, switch: ReloadableFactory) -> None:
        port = _named(key, ports.listen, self._reactor, key[1], switch)
        self._open[key] = OpenPort(*key, switch, port)

    async def _close(self, keys: Iterable[Any]) -> None:
        for closing in [maybeDeferred(self._open.pop(key).port.stopListening) for key in keys]:
            await closing


def _named(key: Key, call: Callable[..., Any], *args: Any) -> Any:
    try:
        return call(*args)
    except CannotListen as error:
        raise CannotListen(f"{dotted(key[0])}: {error}") from None
