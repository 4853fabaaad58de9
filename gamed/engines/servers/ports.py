"""Finds the port on which an engine listens, since many ignore the `PORT` that they are given."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

import psutil
from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread

from gamed.engines.confined_process import ConfinedProcess
from gamed.engines.process import EngineProcess
from gamed.net.addresses import parse_address
from gamed.util.reactor import Reactor

_LISTEN_STATE = "0A"
_SHORTEST_PAUSE = 0.02


class ServerAddress(NamedTuple):
    """Where a server can be reached, in its own network."""

    host: str
    port: int

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


async def wait_until_listening(reactor: Reactor, process: ConfinedProcess) -> list[ServerAddress]:
    """Where the process listens, once it does. The list is empty if it ends first."""
    start, addresses = reactor.seconds(), list[ServerAddress]()
    while not (addresses or process.disconnecting):
        await deferLater(reactor, max(_SHORTEST_PAUSE, (reactor.seconds() - start) / 10))
        addresses = await addresses_of(process)
    return addresses


async def addresses_of(process: ConfinedProcess) -> list[ServerAddress]:
    """Where the process listens now, with its `PORT` first."""
    if not process.in_sandbox:
        return await addresses_of_processes(process, process.port)
    found: set[tuple[str, int]] = set()
    with suppress(ProcessLookupError):
        found = await deferToThread(set, _in_network_of(process.sandbox_pid))
    return [] if process.disconnecting else _in_order(found, process.port)


async def addresses_of_processes(process: EngineProcess, port: int | None) -> list[ServerAddress]:
    """Where a program that is in no sandbox listens now, with this port first."""
    if process.disconnecting:
        return []
    found = await deferToThread(set, _of_processes(process.meter.pids()))
    return [] if process.disconnecting else _in_order(found, port)


def _in_order(found: set[tuple[str, int]], first_port: int | None) -> list[ServerAddress]:
    addresses = {ServerAddress(_reachable(host), port) for host, port in found}
    return sorted(addresses, key=lambda one: (one.port != first_port, one.port, one.host))


def _of_processes(pids: list[int]) -> Iterator[tuple[str, int]]:
    for pid in pids:
        with suppress(psutil.Error):
            for connection in psutil.Process(pid).net_connections("tcp"):
                if connection.status == psutil.CONN_LISTEN:
                    yield connection.laddr.ip, connection.laddr.port


def _in_network_of(pid: int) -> Iterator[tuple[str, int]]:
    """psutil sees only gamed's own network, so this reads the kernel's tables for another."""
    for table in ("tcp", "tcp6"):
        with suppress(OSError), open(f"/proc/{pid}/net/{table}") as rows:
            next(rows, None)
            for _, local, _, state, *_ in map(str.split, rows):
                if state != _LISTEN_STATE:
                    break  # The listening sockets come first.
                address, port = local.split(":")
                # An address is written as 32-bit numbers, each in the machine's own byte order.
                numbers = (int(address[at : at + 8], 16) for at in range(0, len(address), 8))
                packed = b"".join(struct.pack("=I", number) for number in numbers)
                yield str(ip_address(packed)), int(port, 16)


def _reachable(host: str) -> str:
    """An address at which a socket that is bound to this one can be reached."""
    address = parse_address(host)
    assert address
    if address.is_unspecified:
        return "127.0.0.1" if address.version == 4 else "::1"
    return str(address)
