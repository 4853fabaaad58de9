"""A supply of sockets that connect inside one sandbox's network. `socket_maker` makes them."""

import os
import select
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from twisted.internet.task import deferLater
from twisted.internet.threads import deferToThread

from gamed.engines.confined_process import ConfinedProcess
from gamed.net.twisted_private.own_socket import SocketMaker
from gamed.util.reactor import Reactor

_SCRIPT = Path(__file__).with_name("socket_maker.py")
# Some servers close the connection after each reply. This many sockets are kept ready, so that
# taking one doesn't have to wait for the script.
_KEPT_READY = 8
_CHECK_EVERY = 0.002
_LONGEST_START = 30.0
_LONGEST_WAIT = 1.0


async def open_network(reactor: Reactor, process: ConfinedProcess) -> "SandboxSockets | None":
    """Join the network of a process that was offered a port, and then let its program start.

    Returns None if it has no sandbox, or has ended. Raises OSError.
    """
    if not process.in_sandbox:
        return None
    try:
        while process.status is None:
            with suppress(ProcessLookupError):
                return await deferToThread(SandboxSockets, process.sandbox_pid)
            await deferLater(reactor, _CHECK_EVERY)
        return None
    finally:
        process.send(b"\n")


class SandboxSockets:
    """Gives TCP sockets that belong to the network of a process. Its methods raise OSError.

    Making one starts a process and waits for it, so do that in a thread.
    """

    def __init__(self, pid: int) -> None:
        self._is_stocked = False
        self._channel, its_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with its_end, open(f"/proc/{pid}/ns/net", "rb") as network:
            self._script = subprocess.Popen(
                [sys.executable, "-I", "-S", _SCRIPT, str(network.fileno())],
                stdin=its_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[network.fileno()],
                start_new_session=True,
            )
        try:
            self._wait(_LONGEST_START)
            self._channel.recv(1)
        except OSError as error:
            self._script.kill()
            complaint = self._script.communicate()[1].decode(errors="replace").strip()
            self._channel.close()
            raise OSError(complaint.rpartition("\n")[2] or str(error)) from None

    def supply(self, family: socket.AddressFamily) -> SocketMaker:
        """Return a function that gives sockets of this family."""
        if not self._is_stocked:
            self._is_stocked = True
            for _ in range(_KEPT_READY):
                self._channel.send(bytes([family]))
        return partial(self._take, family)

    def _take(self, family: socket.AddressFamily) -> socket.socket:
        while (made := self._next_socket(family)).family != family:
            made.close()
        return made

    def _next_socket(self, family_of_replacement: socket.AddressFamily) -> socket.socket:
        self._wait(_LONGEST_WAIT)
        _, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
        self._channel.send(bytes([family_of_replacement]))
        if not descriptors:
            raise OSError("gamed has too many open files")
        os.set_inheritable(descriptors[0], False)
        made = socket.socket(fileno=descriptors[0])
        made.setblocking(False)
        return made

    def close(self) -> None:
        self._channel.close()
        self._script.kill()
        deferToThread(self._script.communicate)

    def _wait(self, seconds: float) -> None:
        if self._channel.fileno() < 0:
            raise OSError("the sandbox has ended")
        poller = select.poll()
        poller.register(self._channel, select.POLLIN)
        if [events for _, events in poller.poll(seconds * 1000)] != [select.POLLIN]:
            raise OSError("no socket came from the sandbox's network")
