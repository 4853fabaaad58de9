"""Where the root certificates are that gamed trusts, beside OpenSSL's own defaults."""

import os
import ssl

import certifi


def further_roots() -> tuple[str | None, str | None] | None:
    """A file and a folder: the system's roots, or Mozilla's from certifi where it has none.

    `SSL_CERT_FILE` and `SSL_CERT_DIR` replace all of these, so with either there are none.
    """
    if "SSL_CERT_FILE" in os.environ or "SSL_CERT_DIR" in os.environ:
        return None
    paths = ssl.get_default_verify_paths()
    if paths.cafile or (paths.capath and os.listdir(paths.capath)):
        return paths.cafile, paths.capath
    return certifi.where(), None
