"""Reading the key `listen`, which is a port, a Twisted endpoint string, or a list of those."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo
from twisted.internet.endpoints import quoteStringArgument

# With Twisted's default of 50, some clients are dropped when many connect at once.
_BACKLOG = 4096
_FIELD = re.compile(r"(?:\\.|[^\\:])+")
# These keys, and the first field of these kinds of endpoint, are paths.
_FILE_KEYS = ("privateKey", "certKey", "extraCertChain", "dhParameters", "address", "path")
_FILE_FIRST = ("unix", "tls")


def _endpoint(value: object, folder: Path) -> str:
    """A full endpoint string. A bare port is on loopback, and paths start from `folder`."""
    text = str(value).strip()
    if re.fullmatch(r"-?\d+", text):
        text = f"tcp:{int(text)}:interface=127.0.0.1"
    kind, *fields = _FIELD.findall(text) or [""]
    if len(fields) == 1 and fields[0].isdigit() and (kind == "localhost" or "." in kind):
        host = "127.0.0.1" if kind == "localhost" else kind
        raise ValueError(f"write an address as tcp:{fields[0]}:interface={host}")
    if not fields:
        raise ValueError("should be a port, such as 7101, or an endpoint, such as tcp:7101")
    number = port_number(text)
    if kind in ("tcp", "tcp6", "ssl") and not (number is not None and 0 <= number <= 65535):
        raise ValueError("a port is a number from 0 to 65535")
    if kind == "ssl" and ":privateKey=" not in text:
        raise ValueError("needs a key, as in ssl:7443:privateKey=key.pem:certKey=fullchain.pem")
    for at, field in enumerate(fields):
        key, equals, name = field.partition("=")
        if equals and key in _FILE_KEYS and not name.startswith("/"):
            fields[at] = f"{key}={quoteStringArgument(str(folder))}/{name}"
        elif at == 0 and kind in _FILE_FIRST and not equals and not field.startswith("/"):
            fields[at] = f"{quoteStringArgument(str(folder))}/{field}"
    if kind in ("tcp", "tcp6", "ssl", "tls", "unix") and "backlog=" not in text:
        fields.append(f"backlog={_BACKLOG}")
    return ":".join([kind, *fields])


def _endpoints(value: object, info: ValidationInfo) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    if not values or any(item is None or isinstance(item, dict | list) for item in values):
        raise ValueError("should be a port, an endpoint string or a list of them")
    folder = (info.context or {}).get("folder", Path.cwd())
    return tuple(_endpoint(item, folder) for item in values)


Listen = Annotated[tuple[str, ...], BeforeValidator(_endpoints)]
"""The type of a `listen` field. It holds full endpoint strings."""


def port_number(endpoint: str) -> int | None:
    found = re.match(r"(?:tcp6?|ssl):(?:(?:.*:)?port=)?(-?\d+)(?::|$)", endpoint)
    return int(found[1]) if found else None


def option(endpoint: str, key: str) -> str:
    """The value of one `key=value`, which is empty if it isn't there."""
    named = dict(field.partition("=")[::2] for field in _FIELD.findall(endpoint))
    return re.sub(r"\\(.)", r"\1", named.get(key, ""))


def interface(endpoint: str) -> str:
    """The address that an endpoint binds, which is empty for all of them."""
    address = option(endpoint, "interface")
    return "" if address == "0.0.0.0" else address
