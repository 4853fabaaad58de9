"""TLS for calling a bot: it connects to a checked address, but verifies the URL's host name."""

import os
from functools import lru_cache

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
    """The one context for all bots, since loading the root certificates is slow.

    OpenSSL finds the roots through the environment. The arguments are those variables, and serve
    only to drop the cached context when they change.
    """
    return CertificateOptions(trustRoot=SystemRoots()).getContext()


@implementer(IOpenSSLClientConnectionCreator)
class TlsPeer:
    """Makes TLS connections to one host.

    The handshake checks only the certificate's chain, so call `matches_host` before sending.
    """

    def __init__(self, host: str) -> None:
        self._host = host.rstrip(".")
        self._named = not literal(host)
        self._context = _context(os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))

    def clientConnectionForTLS(self, tlsProtocol: object) -> SSL.Connection:
        connection = SSL.Connection(self._context)
        if self._named:
            connection.set_tlsext_host_name(self._host.encode())
        return connection

    def matches_host(self, connection: SSL.Connection) -> bool:
        try:
            (verify_hostname if self._named else verify_ip_address)(connection, self._host)
        except (CertificateError, VerificationError, ValueError):
            return False
        return True
