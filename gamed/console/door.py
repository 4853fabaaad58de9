"""Who may use the console: whoever can read the data folder."""

import secrets
from pathlib import Path

from gamed.config import Config
from gamed.console.framing import ADDRESS_FILE, SECRET_FILE
from gamed.console.protocol import ConsoleProtocol
from gamed.console.tracer import Tracer
from gamed.files import replacing
from gamed.net import wire
from gamed.net.limits import Gate
from gamed.net.ports import Builder
from gamed.service.daemon import Daemon

_MOST_CONNECTIONS = 32


class Door:
    """The secret is new at each start, so one given to an impostor on the idle port is useless."""

    def __init__(self, daemon: Daemon) -> None:
        self.tracer = Tracer(daemon.scheduler)
        self._daemon = daemon
        self._secret = secrets.token_hex(16)
        # A count of its own, so that the operator can get in when the games' ports are full.
        self._gate = Gate(daemon.gate.limits)
        self.factory = Builder(
            lambda: ConsoleProtocol(daemon, self._gate, self.tracer, self._secret)
        )

    def publish(self, config: Config) -> None:
        """Tell `gamed ctl` where the console is, and the secret."""
        self._gate.limits = config.sections.limits.model_copy(
            update={"connections": _MOST_CONNECTIONS}
        )
        if ports := self._daemon.ports.of("console"):
            first = min(ports, key=lambda port: port.secure)
            address = [first.local_host, first.number] if first.number else first.address
            folder = self._daemon.store.folder
            _write(folder / SECRET_FILE, f"{self._secret}\n".encode())
            _write(folder / ADDRESS_FILE, wire.line({"address": address, "tls": first.secure}))


def _write(path: Path, data: bytes) -> None:
    """Replace the file with one that only this user can read."""
    if not path.exists() or path.read_bytes() != data:
        with replacing(path) as scratch:
            scratch.write_bytes(data)
