"""A supply of sockets that connect inside one sandbox's network. `socket_maker` makes them."""

import os
import select
import socket
import subprocess
import sys
from pathlib import Path

from twisted.internet.threads import deferToThread

_SCRIPT = Path(__file__).with_name("socket_maker.py")
# Some servers close the connection after each reply. This many sockets are kept ready, so that
# taking one doesn't have to wait for the script.
_KEPT_READY = 8
_LONGEST_START = 30.0
_LONGEST_WAIT = 1.0


class SandboxSockets:
    """Gives TCP sockets that belong to the network of a process. Its methods raise OSError.

    Making one starts a process and waits for its first socket, so do that in a thread.
    """

    def __init__(self, pid: int, family: socket.AddressFamily) -> None:
        self._request = bytes([family])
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
            for _ in range(_KEPT_READY):
                self._channel.send(self._request)
            self._wait(_LONGEST_START)
        except OSError as error:
            self._script.kill()
            complaint = self._script.communicate()[1].decode(errors="replace").strip()
            self._channel.close()
            raise OSError(complaint.rpartition("\n")[2] or str(error)) from None

    def take(self) -> socket.socket:
        """A new socket that doesn't block."""
        self._wait(_LONGEST_WAIT)
        _, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
        self._channel.send(self._request)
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
