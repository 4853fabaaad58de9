"""Keeping the console for the operator, who proves that by being able to read the data folder.

The daemon writes a secret to a file there, and a connection must begin by sending it. The secret is
new at each start. So if another program listens on the port while the daemon is down, the secret
that `gamed ctl` sends it is of no use.
"""

import secrets
from pathlib import Path

from gamed.config.daemon_config import Config
from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.ports import CallableFactory
from gamed.service.console.framing import ADDRESS_FILE, SECRET_FILE
from gamed.service.console.protocol import ConsoleProtocol
from gamed.service.console.tracer import Tracer
from gamed.service.daemon import Daemon
from gamed.util.files import replacing

_MOST_CONNECTIONS = 32


class ConsoleAuth:
    """Makes the secret, publishes it, and provides the factory for connections that ask for it."""

    def __init__(self, daemon: Daemon) -> None:
        self.tracer = Tracer(daemon.arenas)
        self._daemon = daemon
        self._secret = secrets.token_hex(16)
        # The console has its own limiter, so that the operator can get in when the server is full.
        self._limiter = ConnectionLimiter(daemon.limiter.limits)
        self.factory = CallableFactory(
            lambda: ConsoleProtocol(daemon, self._limiter, self.tracer, self._secret)
        )

    def publish(self, config: Config) -> None:
        """Apply a config's limits, and write the secret and the address for `gamed ctl` to read."""
        self._limiter.limits = config.sections.limits.model_copy(
            update={"connections": _MOST_CONNECTIONS}
        )
        ports = self._daemon.ports.for_section("console")
        if not ports:
            return
        port = min(ports, key=lambda port: port.secure)  # One without TLS is preferred.
        address = [port.local_host, port.number] if port.number else port.address
        folder = self._daemon.store.folder
        _write_private(folder / SECRET_FILE, f"{self._secret}\n".encode())
        _write_private(
            folder / ADDRESS_FILE, json_codec.line({"address": address, "tls": port.secure})
        )


def _write_private(path: Path, data: bytes) -> None:
    """Replace the file with one that only this user can read."""
    if not path.exists() or path.read_bytes() != data:
        with replacing(path) as scratch:
            scratch.write_bytes(data)
