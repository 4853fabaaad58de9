"""Parsing a bot's URL. It may hold a secret, so no message or repr repeats any of it."""

import re
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address
from urllib.parse import quote, urlsplit

from gamed.net.addresses import Address, parse_address

_LONGEST = 2000
_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_NEEDS_NO_QUOTING = "/%:@!$&'()*+,;=?"
_EXAMPLE = "as in http://example.com:8000"


class UrlRefused(Exception):
    """A URL can't be used. The text says why, and is fit to show to whoever gave it."""


@dataclass(frozen=True, repr=False)
class BotUrl:
    """A URL in a normal form, so that two spellings of it compare equal."""

    secure: bool
    host: str
    """A name in ASCII, or an address in its usual form."""
    port: int
    prefix: str
    """The path, with no final slash."""
    query: str
    path: str = field(compare=False)
    """The path as it was given."""

    @property
    def origin(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.authority}"

    @property
    def target(self) -> str:
        """The target of a request for the URL itself."""
        return self._with_query(self.path or "/")

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        usual = _PORTS["https" if self.secure else "http"]
        return host if self.port == usual else f"{host}:{self.port}"

    def under(self, path: str) -> str:
        """The target of a request for this path beneath the URL."""
        return self._with_query(f"{self.prefix}/{path}")

    def _with_query(self, path: str) -> str:
        return f"{path}?{self.query}" if self.query else path


def parse_url(text: str) -> BotUrl:
    text = text.strip()
    if len(text) > _LONGEST:
        raise UrlRefused(f"the URL is longer than {_LONGEST} characters")
    if not text.isprintable() or " " in text or "\\" in text:
        raise UrlRefused(
            "the URL has a space, a backslash or a control character; percent-encode it"
        )
    try:
        parts = urlsplit(text)
    except ValueError:
        raise UrlRefused(f"the URL's host is malformed; write it {_EXAMPLE}") from None
    if parts.scheme not in _PORTS:
        raise UrlRefused(f"the URL should begin with http:// or https://, {_EXAMPLE}")
    if "@" in parts.netloc:
        raise UrlRefused("the URL has a user name or password; put a key in its path instead")
    try:
        port = _PORTS[parts.scheme] if parts.port is None else parts.port
    except ValueError:
        port = 0
    if not port:
        raise UrlRefused("the URL's port should be a number from 1 to 65535")
    path = quote(parts.path, _NEEDS_NO_QUOTING)
    return BotUrl(
        secure=parts.scheme == "https",
        host=_host(parts.hostname or ""),
        port=port,
        prefix=path.rstrip("/"),
        query=quote(parts.query, _NEEDS_NO_QUOTING),
        path=path,
    )


def literal(host: str) -> Address | None:
    """The address that a host spells, in any form that the C library reads, such as 127.1."""
    if address := parse_address(host):
        return address
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def _host(host: str) -> str:
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
        if "%" not in host and (address := literal(host)):
            return str(address)
        if len(host) < 255 and _NAME.fullmatch(host):
            return host
    raise UrlRefused(f"the URL needs a host name or an address, {_EXAMPLE}")
