"""Listening on an endpoint, with a factory and a certificate that a reload can change."""

from collections.abc import Callable
from pathlib import Path

from cryptography import x509
from OpenSSL import SSL, crypto
from twisted.internet.endpoints import (
    AdoptedStreamServerEndpoint,
    TCP4ServerEndpoint,
    serverFromString,
)
from twisted.internet.error import CannotListenError
from twisted.internet.interfaces import (
    IAddress,
    IListeningPort,
    IProtocol,
    IProtocolFactory,
    IStreamServerEndpoint,
)
from twisted.internet.protocol import Factory, Protocol
from twisted.protocols.tls import TLSMemoryBIOFactory
from twisted.python.failure import Failure

from gamed.net.endpoints import option, port_number
from gamed.net.twisted_private.ssl_endpoint import SslListenRecorder
from gamed.util.reactor import Reactor

# Twisted closes an inherited socket when it adopts it, and the number is then reused for other
# files. So each socket from systemd may be adopted only once.
_adopted_files: set[int] = set()


class CannotListen(Exception):
    """An endpoint is wrong, or can't be opened. The text says why, for the operator."""


class ReloadableFactory(Factory):
    """Stands between a port and its real factory, so that a reload can change that or its TLS."""

    noisy = False

    def __init__(self, inner: IProtocolFactory) -> None:
        self.inner = inner
        self.tls: TLSMemoryBIOFactory | None = None
        """For a port with TLS, the factory that wraps `inner`."""

    def buildProtocol(self, addr: IAddress) -> IProtocol | None:  # type: ignore[override]
        return (self.tls or self.inner).buildProtocol(addr)


class CallableFactory(Factory):
    """A factory that calls a function for each connection's protocol, and logs nothing."""

    noisy = False

    def __init__(self, build: Callable[[], Protocol | None]) -> None:
        self.build = build

    def buildProtocol(self, addr: IAddress | None) -> Protocol | None:
        return self.build()


def parse(reactor: Reactor | SslListenRecorder | None, endpoint: str) -> IStreamServerEndpoint:
    """Make the endpoint. That reads any certificate, but opens no port."""
    try:
        server: IStreamServerEndpoint = serverFromString(reactor, endpoint)
    except OSError as error:
        raise CannotListen(f"can't read {error.filename}: {error.strerror}") from error
    except (SSL.Error, crypto.Error) as error:
        raise CannotListen(f"the certificate or key can't be used: {error}") from error
    except Exception as error:
        if endpoint.startswith("systemd:") and isinstance(error, LookupError):
            raise CannotListen(f"systemd passed no socket for {endpoint}") from error
        raise CannotListen(f"{endpoint} is not a valid endpoint: {error}") from error
    return server


def with_tls(endpoint: str, factory: IProtocolFactory) -> TLSMemoryBIOFactory | None:
    """For an `ssl:` endpoint, wrap the factory with the certificate as it is on disk now."""
    if not endpoint.startswith("ssl:"):
        return None
    return TLSMemoryBIOFactory(_read_ssl_endpoint(endpoint).options, False, factory)


def listen(reactor: Reactor, endpoint: str, factory: ReloadableFactory) -> IListeningPort:
    """Open the port and return it. Raises `CannotListen`."""
    server: IStreamServerEndpoint
    if endpoint.startswith("ssl:"):
        ssl = _read_ssl_endpoint(endpoint)
        factory.tls = TLSMemoryBIOFactory(ssl.options, False, factory.inner)
        server = TCP4ServerEndpoint(reactor, ssl.port, ssl.backlog, ssl.interface)
    else:
        server = parse(reactor, endpoint)
    if isinstance(server, AdoptedStreamServerEndpoint):
        if server.fileno in _adopted_files:
            raise CannotListen("taking up a systemd socket again needs a restart")
        _adopted_files.add(server.fileno)
    # Each of Twisted's server endpoints returns a Deferred that has already fired.
    results: list[IListeningPort | Failure] = []
    server.listen(factory).addBoth(results.append)
    (result,) = results
    if isinstance(result, Failure):
        error = result.value
        cause = error.socketError if isinstance(error, CannotListenError) else error
        where = f"port {port_number(endpoint)}" if port_number(endpoint) else endpoint
        raise CannotListen(f"can't listen on {where}: {getattr(cause, 'strerror', None) or cause}")
    return result


def _read_ssl_endpoint(endpoint: str) -> SslListenRecorder:
    recorder = SslListenRecorder()
    parse(recorder, endpoint).listen(Factory())
    if not recorder.options.extraCertChain:
        # Given a file with a full chain, Twisted would send only its first certificate.
        file = option(endpoint, "certKey") or option(endpoint, "privateKey")
        chain = x509.load_pem_x509_certificates(Path(file).read_bytes())[1:]
        recorder.options.extraCertChain = [crypto.X509.from_cryptography(cert) for cert in chain]
    return recorder
