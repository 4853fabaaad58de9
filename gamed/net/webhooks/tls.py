"""https to a checked address, verified for the name that the URL gave."""

import os
from functools import lru_cache
from typing import Any

from OpenSSL import SSL
from service_identity import CertificateError, VerificationError
from service_identity.pyopenssl import verify_hostname, verify_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.internet.ssl import CertificateOptions
from zope.interface import implementer

from gamed.net.twisted_private.trust_roots import SystemRoots
from gamed.net.webhooks.url import literal


@lru_cache(maxsize=1)
def _context(*trusted: str | None) -> SSL.Context:
    """One serves every bot, since reading the authorities takes many milliseconds.

    OpenSSL finds them by the environment. The arguments only tell when that has changed.
    """
    return CertificateOptions(trustRoot=SystemRoots()).getContext()


@implementer(IOpenSSLClientConnectionCreator)
class TlsPeer:
    """The handshake checks the certificate's chain. Ask `is_proven` before sending anything."""

    def __init__(self, host: str) -> None:
        self._host = host.rstrip(".")
        self._named = not literal(host)
        self._context = _context(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:
        connection = SSL.Connection(self._context)
        if self._named:
            connection.set_tlsext_host_name(self._host.encode())
        return connection

    def is_proven(self, connection: SSL.Connection) -> bool:
        try:
            (verify_hostname if self._named else verify_ip_address)(connection, self._host)
        except (CertificateError, VerificationError, ValueError):
            return False
        return True
