"""Telling systemd the state of the service, by its `sd_notify` protocol."""

import os
import socket
import time
from contextlib import suppress

from twisted.internet.interfaces import IReactorTime
from twisted.internet.task import LoopingCall


class SystemdNotifier:
    """Sends systemd each change of state, and its watchdog's pings. Without systemd it is silent.

    The pings come from the reactor, so systemd notices a daemon whose reactor is stuck.
    """

    def __init__(self, reactor: IReactorTime) -> None:
        # The variables are removed, so that no engine inherits them and speaks for the service.
        self._address = os.environ.pop("NOTIFY_SOCKET", "")
        self._watchdog_timeout = int(os.environ.pop("WATCHDOG_USEC", 0)) / 1e6
        if self._address.startswith("@"):  # It is in Linux's abstract namespace.
            self._address = "\0" + self._address[1:]
        self._watchdog_pings = LoopingCall(self._send, "WATCHDOG=1")
        self._watchdog_pings.clock = reactor

    def ready(self, status: str) -> None:
        """Say that a start or a reload is over. `systemctl status` shows `status`."""
        self._send("READY=1", f"STATUS={status}")
        if self._watchdog_timeout and not self._watchdog_pings.running:
            self._watchdog_pings.start(self._watchdog_timeout / 3)

    def reloading(self) -> None:
        self._send("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def stopping(self, seconds: float) -> None:
        """Say that the service is stopping, and ask not to be killed for this long."""
        self._send("STOPPING=1", "STATUS=Draining", f"EXTEND_TIMEOUT_USEC={int(seconds * 1e6)}")

    def _send(self, *fields: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
                sock.setblocking(False)
                sock.sendto("\n".join(fields).encode(), self._address)
