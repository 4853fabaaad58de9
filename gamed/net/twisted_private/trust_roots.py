"""The root certificates that gamed trusts when it connects to a TLS server.

Twisted's trust roots take either OpenSSL's default paths or a list of parsed certificates. To add
more paths, this overrides the private `_addCACertsToContext`.
"""

import os
import ssl

import certifi
from OpenSSL import SSL
from twisted.internet.ssl import OpenSSLDefaultPaths


class SystemRoots(OpenSSLDefaultPaths):
    """The system's root certificates, or Mozilla's from certifi where the system has none.

    pyOpenSSL has its own copy of OpenSSL, which finds no roots on macOS without Homebrew. So this
    also looks where Python's copy does. `SSL_CERT_FILE` and `SSL_CERT_DIR` replace all of these.
    """

    def _addCACertsToContext(self, context: SSL.Context) -> None:
        context.set_default_verify_paths()
        if "SSL_CERT_FILE" in os.environ or "SSL_CERT_DIR" in os.environ:
            return
        paths = ssl.get_default_verify_paths()
        if paths.cafile or (paths.capath and os.listdir(paths.capath)):
            context.load_verify_locations(paths.cafile, paths.capath)
        else:
            context.load_verify_locations(certifi.where())
