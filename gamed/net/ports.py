"""Listening on an endpoint, with a factory and a certificate that a reload can change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cryptography import x509
from OpenSSL.crypto import X509
from twisted.internet.endpoints import (
    AdoptedStreamServerEndpoint,
    TCP4ServerEndpoint,
    serverFromString,
)
from twisted.internet.error import CannotListenError
from twisted.internet.protocol import Factory, Protocol
from twisted.protocols.tls import TLSMemoryBIOFactory
from twisted.python.failure import Failure

from gamed.net.endpoints import option, port_number

# Twisted closes an inherited file on adopting it, and its number then goes to something else.
_adopted: set[int] = set()


class CannotListen(Exception):
    pass


class Switch(Factory):
    """Stands between a port and its factory, so that a reload can change either or its TLS."""

    noisy = False

    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self.tls: Any = None

    def buildProtocol(self, addr: Any) -> Any:
        return (self.tls or self.inner).buildProtocol(addr)


class Builder(Factory):
    """A quiet factory of whatever `build` makes."""

    noisy = False

    def __init__(self, build: Callable[[], Protocol | None]) -> None:
        self.build = build

    def buildProtocol(self, addr: Any) -> Protocol | None:
        return self.build()


def parse(reactor: Any, endpoint: str) -> Any:
    """Make the endpoint, which reads any certificate, and opens nothing."""
    try:
        return serverFromString(reactor, endpoint)
    except OSError as error:
        raise CannotListen(f"can't read {error.filename}: {error.strerror}") from error
    except Exception as error:
        if endpoint.startswith("systemd:") and isinstance(error, LookupError):
            raise CannotListen(f"systemd passed no socket for {endpoint}") from error
        if "OpenSSL" in repr(type(error)):
            raise CannotListen(f"the certificate or key can't be used: {error}") from error
        raise CannotListen(f"{endpoint} is not a valid endpoint: {error}") from error


class _TakeApart:
    """Poses as the reactor to an `ssl:` endpoint, to learn its address and its TLS options."""

    def listenSSL(self, port: int, factory: Any, contextFactory: Any, **address: Any) -> None:
        self.port, self.options, self.address = port, contextFactory, address


def _take_apart(endpoint: str) -> _TakeApart:
    parts = _TakeApart()
    parse(parts, endpoint).listen(None)
    if not parts.options.extraCertChain:
        # Twisted would send only the first certificate of a full chain.
        file = option(endpoint, "certKey") or option(endpoint, "privateKey")
        chain = x509.load_pem_x509_certificates(Path(file).read_bytes())[1:]
        parts.options.extraCertChain = [X509.from_cryptography(link) for link in chain]
    return parts


def secure(endpoint: str, factory: Any) -> Any:
    """For an `ssl:` endpoint, the factory wrapped with the certificate as it is on disk now."""
    if not endpoint.startswith("ssl:"):
        return None
    return TLSMemoryBIOFactory(_take_apart(endpoint).options, False, factory)


def listen(reactor: Any, endpoint: str, switch: Switch) -> Any:
    """Return the listening port. Every server endpoint that Twisted has answers at once."""
    if endpoint.startswith("ssl:"):
        parts = _take_apart(endpoint)
        switch.tls = TLSMemoryBIOFactory(parts.options, False, switch.inner)
        server = TCP4ServerEndpoint(reactor, parts.port, **parts.address)
    else:
        server = parse(reactor, endpoint)
    if isinstance(server, AdoptedStreamServerEndpoint):
        if server.fileno in _adopted:
            raise CannotListen("taking up a systemd socket again needs a restart")
        _adopted.add(server.fileno)
    results: list[Any] = []
    server.listen(switch).addBoth(results.append)
    if isinstance(results[0], Failure):
        error = results[0].value
        cause = error.socketError if isinstance(error, CannotListenError) else error
        where = f"port {port_number(endpoint)}" if port_number(endpoint) else endpoint
        raise CannotListen(f"can't listen on {where}: {getattr(cause, 'strerror', None) or cause}")
    return results[0]
