"""Which certificates the commands trust when they call a daemon."""

import ssl
from pathlib import Path

import click

from gamed.net.trusted_roots import further_roots


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise click.ClickException(
            f"{ca_file}: isn't a certificate in PEM format ({error})"
        ) from None
    if not ca_file and (roots := further_roots()):
        context.load_verify_locations(*roots)
    return context
