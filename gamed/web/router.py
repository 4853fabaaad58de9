"""From a path to a handler, and from what it returns to a response."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from twisted.internet.defer import CancelledError, Deferred
from twisted.logger import Logger
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET

from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.store.database import StoreError
from gamed.web.call import Call, HttpError
from gamed.web.policy import WebPolicy

log = Logger()

Handler = Callable[..., Any]
"""Takes the `Call` and the path's parts. Returns, or awaits, JSON data or a `Reply`."""


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str = "application/json"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


TAKEN_OVER = Reply(b"")
"""The handler has dealt with the request itself."""


def error_reply(status: int, message: str) -> Reply:
    return Reply(json_codec.error_line(message), status=status)


class Router(Resource):
    isLeaf = True

    def __init__(self, limiter: ConnectionLimiter, policy: WebPolicy) -> None:
        super().__init__()
        self._limiter, self._policy = limiter, policy
        self._routes: dict[str, tuple[re.Pattern[str], dict[str, Handler]]] = {}

    def add(self, route: str, handler: Handler) -> None:
        """Serve a route such as `GET /api/matches/<id>`."""
        method, path = route.split()
        pattern = re.compile(re.sub(r"<\w+>", "([^/]+)", re.escape(path)) + "/?")
        self._routes.setdefault(path, (pattern, {}))[1][method] = handler

    def render(self, request: Any) -> int:
        answering = Deferred.fromCoroutine(self._answer(request))
        if not answering.called:
            request.notifyFinish().addErrback(lambda _: answering.cancel())
        return NOT_DONE_YET

    async def _answer(self, request: Any) -> None:
        try:
            reply = self._dispatch(request)
            if inspect.isawaitable(reply):
                reply = await reply
            if not isinstance(reply, Reply):
                reply = Reply(json_codec.line(reply))
        except CancelledError:
            return
        except HttpError as error:
            reply = error_reply(error.status, str(error))
        except StoreError as error:
            log.warn("a web request could not read the store: {why}", why=error)
            reply = error_reply(503, "the store can't be read now")
        except Exception:
            log.failure("a web request hit a bug")
            reply = error_reply(500, "the daemon hit a bug, which is in its log")
        if reply is not TAKEN_OVER and request.channel:
            send(request, reply)

    def _dispatch(self, request: Any) -> Any:
        path = request.path.decode(errors="replace")
        method = "GET" if request.method == b"HEAD" else request.method.decode(errors="replace")
        for pattern, handlers in self._routes.values():
            if found := pattern.fullmatch(path):
                if method not in handlers:
                    request.setHeader("Allow", ", ".join(handlers))
                    raise HttpError(405, f"this route takes {' or '.join(handlers)}")
                call = Call(request, self._limiter.limits, self._policy)
                if method != "GET":
                    call.refuse_other_sites()
                return handlers[method](call, *map(unquote, found.groups()))
        raise HttpError(404, "there is no such route")


def send(request: Any, reply: Reply) -> None:
    request.setResponseCode(reply.status)
    headers = {
        "Content-Type": reply.content_type,
        "Content-Length": str(len(reply.body)),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Server": "gamed",
    }
    for name, value in {**headers, **reply.headers}.items():
        request.setHeader(name, value)
    request.write(reply.body)
    request.finish()
