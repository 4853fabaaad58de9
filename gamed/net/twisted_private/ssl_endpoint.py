"""Taking apart an `ssl:` endpoint string, so that its certificate can change without a new port.

Twisted's `SSL4ServerEndpoint` keeps its port and its TLS options in private attributes, and builds
the TLS layer once. gamed lets it listen on a stand-in for the reactor, and keeps what it asks for.
"""

from dataclasses import dataclass, field

from twisted.internet.protocol import Factory
from twisted.internet.ssl import CertificateOptions


@dataclass
class SslListenRecorder:
    """Poses as the reactor to an `ssl:` endpoint, and records its call to `listenSSL`."""

    port: int = 0
    backlog: int = 0
    interface: str = ""
    options: CertificateOptions = field(init=False)

    def listenSSL(
        self,
        port: int,
        factory: Factory,
        contextFactory: CertificateOptions,
        backlog: int,
        interface: str,
    ) -> None:
        self.port, self.backlog, self.interface = port, backlog, interface
        self.options = contextFactory
