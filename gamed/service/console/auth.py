"""Who may use the console: whoever can read the data folder."""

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
    """The secret is new at each start, so one given to an impostor on the idle port is useless."""

    def __init__(self, daemon: Daemon) -> None:
        self.tracer = Tracer(daemon.arenas)
        self._daemon = daemon
        self._secret = secrets.token_hex(16)
        # A count of its own, so that the operator can get in when the games' ports are full.
        self._limiter = ConnectionLimiter(daemon.limiter.limits)
        self.factory = CallableFactory(
            lambda: ConsoleProtocol(daemon, self._limiter, self.tracer, self._secret)
        )

    def publish(self, config: Config) -> None:
        """Tell `gamed ctl` where the console is, and the secret."""
        self._limiter.limits = config.sections.limits.model_copy(
            update={"connections": _MOST_CONNECTIONS}
        )
        if ports := self._daemon.ports.of("console"):
            first = min(ports, key=lambda port: port.secure)
            address = [first.local_host, first.number] if first.number else first.address
            folder = self._daemon.store.folder
            _write(folder / SECRET_FILE, f"{self._secret}\n".encode())
            _write(
                folder / ADDRESS_FILE, json_codec.line({"address": address, "tls": first.secure})
            )


def _write(path: Path, data: bytes) -> None:
    """Replace the file with one that only this user can read."""
    if not path.exists() or path.read_bytes() != data:
        with replacing(path) as scratch:
            scratch.write_bytes(data)
