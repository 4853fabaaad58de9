"""The root certificates that gamed trusts when it connects to a TLS server.

Twisted's trust roots take either OpenSSL's default paths or a list of parsed certificates. To add
more paths, this overrides the private `_addCACertsToContext`.
"""

from OpenSSL import SSL
from twisted.internet.ssl import OpenSSLDefaultPaths

from gamed.net.trusted_roots import further_roots


class SystemRoots(OpenSSLDefaultPaths):
    """pyOpenSSL has its own copy of OpenSSL, which finds no roots on macOS without Homebrew."""

    def _addCACertsToContext(self, context: SSL.Context) -> None:
        context.set_default_verify_paths()
        if roots := further_roots():
            context.load_verify_locations(*roots)
