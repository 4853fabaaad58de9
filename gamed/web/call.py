"""One request, as a route's handler sees it."""

import socket
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, ValidationError

from gamed.net import json_codec
from gamed.net.addresses import Address, caller, parse_address
from gamed.net.limits import Limits
from gamed.util.wording import dotted, explain
from gamed.web.policy import WebPolicy

M = TypeVar("M", bound=BaseModel)

_FORWARDING = ("x-forwarded-for", "forwarded", "x-real-ip")


class HttpError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Call:
    def __init__(self, request: Any, limits: Limits, policy: WebPolicy) -> None:
        self.request = request
        self._limits = limits
        self._policy = policy
        self._peer = parse_address(getattr(request.getClientAddress(), "host", "127.0.0.1"))

    def header(self, name: str) -> str | None:
        values = self.request.requestHeaders.getRawHeaders(name.encode())
        return b",".join(values).decode("latin-1") if values else None

    @property
    def caller(self) -> str | None:
        """Whom the request is counted against. It is None only for the daemon's own host."""
        address = self._peer
        hops = (self.header("x-forwarded-for") or "").split(",")
        while hops and self._trusted(address):
            address = parse_address(hops.pop()) or address
        who = caller(str(address))
        return who or ("a proxy" if any(map(self.header, _FORWARDING)) else None)

    def query(self, model: type[M]) -> M:
        pairs = parse_qsl(self.request.uri.partition(b"?")[2].decode(errors="replace"))
        return validate(model, dict(pairs))

    def body(self, model: type[M]) -> M:
        """The JSON body. An empty one is an empty object."""
        raw = self.request.content.read().strip() or b"{}"
        try:
            data = json_codec.decode(raw.decode("utf-8-sig", "replace"), self._limits.json_depth)
        except ValueError as error:
            raise HttpError(400, f"the body is {error}") from None
        return validate(model, data)

    def refuse_other_sites(self) -> None:
        """Stop a page from elsewhere acting through its visitor's browser."""
        origin = self.header("origin")
        if origin is None:
            return
        try:
            page = urlsplit(origin)
            name = page.hostname or ""
        except ValueError:
            raise HttpError(400, "the Origin header is malformed") from None
        if page.netloc.lower() != (self.header("host") or "").lower():
            raise HttpError(403, "a page from another site may not do this")
        # Another site can point its own name at 127.0.0.1, and then passes for the same origin.
        own = parse_address(name) or name.split(".")[-1] == "localhost"
        local = self._peer and self._peer.is_loopback and not self._trusted(self._peer)
        if local and not own and name != socket.gethostname().lower():
            raise HttpError(403, "this name isn't known here; list a proxy in web.trusted_proxies")

    def _trusted(self, address: Address | None) -> bool:
        return address is not None and any(address in net for net in self._policy.trusted_proxies)


def validate(model: type[M], data: Any) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A body can have 100,000 unknown keys, and finding a hint for each would take seconds.
        first = islice(explain(model, error), 20)
        faults = (f"{dotted(where) or 'the body'}: {why}" for where, why in first)
        raise HttpError(400, "; ".join(faults)) from None
