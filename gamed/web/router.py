"""Finds the handler for each request, and turns what it returns or raises into a response.

werkzeug matches the paths. It is given each path still percent-encoded, and the variable parts are
decoded afterwards, because a player's name may contain a slash.
"""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from twisted.internet.defer import CancelledError, Deferred
from twisted.logger import Logger
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Request
from werkzeug.exceptions import MethodNotAllowed, NotFound
from werkzeug.routing import Map, Rule

from gamed.net import json_codec
from gamed.net.limits import ConnectionLimiter
from gamed.net.twisted_private.http_channel import is_connected
from gamed.store.errors import StoreError
from gamed.submissions.refusal import NotAccepted
from gamed.web.incoming_body import IncomingBody
from gamed.web.policy import WebPolicy
from gamed.web.request import WebRequest
from gamed.web.response import UPGRADED, HttpError, Response

log = Logger()

HandlerResult = Response | Mapping[str, object]
"""A mapping is sent as JSON."""
Handler = Callable[..., HandlerResult | Awaitable[HandlerResult]]
"""It is given the `WebRequest`, and the variable parts of the path as keyword arguments."""

_NO_SUCH_ROUTE = "there is no such route"


class Router(Resource):
    """The site's only resource, which passes each request to the handler of its route."""

    isLeaf = True

    def __init__(self, limiter: ConnectionLimiter, policy: WebPolicy) -> None:
        super().__init__()
        self._limiter = limiter
        self._policy = policy
        self.not_found_page: Handler | None = None
        """Answers a browser that asks for a page at a path with no route."""
        # By default werkzeug redirects a path with a slash too many. With these options it never
        # does: a final slash is ignored, and a doubled one matches nothing.
        self._routes = Map(strict_slashes=False, merge_slashes=False)
        self._matcher = self._routes.bind(server_name="")
        self._uncancellable: set[Handler] = set()
        self._upload_handlers: set[Handler] = set()
        self._uploads: WeakKeyDictionary[Request, IncomingBody] = WeakKeyDictionary()
        """The uploads whose bodies are still arriving."""

    def add(self, method: str, path: str, handler: Handler, *, cancellable: bool = True) -> None:
        """Serve a path such as `/api/matches/<match_id>`. A GET route answers HEAD too.

        A handler is cancelled if its client leaves, unless it must finish what it has begun.
        """
        self._routes.add(Rule(path, methods=[method], endpoint=handler))
        if not cancellable:
            self._uncancellable.add(handler)

    def add_upload(self, path: str, handler: Handler) -> None:
        """Serve POST with a handler that is called as soon as the request's headers have come.

        It is given the `IncomingBody` after the request, and must limit its size itself.
        """
        self.add("POST", path, handler, cancellable=False)
        self._upload_handlers.add(handler)

    def is_upload(self, request: Request) -> bool:
        return request.method == b"POST" and self._handler_or_none(request) in self._upload_handlers

    def begin_upload(
        self, request: Request, body: IncomingBody, refuse: Callable[[Response], None]
    ) -> None:
        """`refuse` sends a response before the body has all come, and closes the connection."""

        async def respond() -> None:
            response = await self._response_to(request, body)
            if not is_connected(request):
                return
            if body.completed_at:
                _send(request, response)
            else:
                body.abandon()
                refuse(response)

        self._uploads[request] = body
        request.notifyFinish().addErrback(lambda _: body.fail())
        Deferred.fromCoroutine(respond())

    def render(self, request: Request) -> int:
        if body := self._uploads.pop(request, None):
            body.finish()
            return NOT_DONE_YET
        responding = Deferred.fromCoroutine(self._respond(request))
        if not responding.called and self._handler_or_none(request) not in self._uncancellable:
            request.notifyFinish().addErrback(lambda _: responding.cancel())
        return NOT_DONE_YET

    async def _respond(self, request: Request) -> None:
        with suppress(CancelledError):  # The client has disconnected.
            response = await self._response_to(request)
            if response is not UPGRADED and is_connected(request):
                _send(request, response)

    async def _response_to(self, request: Request, *body: IncomingBody) -> Response:
        try:
            return await self._call_handler(request, *body)
        except CancelledError:
            raise
        except (HttpError, NotAccepted) as error:
            return error_response(error.status, str(error))
        except StoreError as error:
            log.warn("a web request could not use the store: {why}", why=error)
            return error_response(503, "the store can't be used now")
        except Exception:
            log.failure("a web request hit a bug")
            return error_response(500, "the daemon hit a bug, which is in its log")

    async def _call_handler(self, raw: Request, *body: IncomingBody) -> Response:
        handler, arguments = self._find_route(raw)
        request = WebRequest(raw, self._limiter.limits, self._policy)
        if raw.method not in (b"GET", b"HEAD"):
            request.refuse_other_sites()
        result = handler(request, *body, **arguments)
        if inspect.isawaitable(result):
            result = await result
        if isinstance(result, Response):
            return result
        # What a login may see must not stay in the cache of a shared computer.
        headers = {"Cache-Control": "no-store"} if request.credential else {}
        return Response(json_codec.line(result), headers=headers)

    def _handler_or_none(self, request: Request) -> Handler | None:
        try:
            return self._find_route(request)[0]
        except HttpError:
            return None

    def _find_route(self, request: Request) -> tuple[Handler, dict[str, str]]:
        """The handler, and the decoded variable parts of the path."""
        path = request.path.decode(errors="replace")
        # werkzeug accepts any number of leading slashes. A proxy's rule for /metrics might not.
        if not path.startswith("/") or path.startswith("//"):
            raise HttpError(404, _NO_SUCH_ROUTE)
        try:
            handler, parts = self._matcher.match(path, request.method.decode(errors="replace"))
        except NotFound:
            if self.not_found_page and _wants_a_page(request):
                return self.not_found_page, {}
            raise HttpError(404, _NO_SUCH_ROUTE) from None
        except MethodNotAllowed as error:
            methods = sorted(set(error.valid_methods or ()) - {"HEAD"})
            request.setHeader("Allow", ", ".join(methods))
            raise HttpError(405, f"this route takes {' or '.join(methods)}") from None
        return handler, {name: unquote(part) for name, part in parts.items()}


def _wants_a_page(request: Request) -> bool:
    accepts_html = b"text/html" in (request.getHeader(b"accept") or b"")
    return accepts_html and request.method == b"GET" and not request.path.startswith(b"/api/")


def error_response(status: int, message: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(json_codec.error_line(message), status=status, headers=headers)


def _send(request: Request, response: Response) -> None:
    request.setResponseCode(response.status)
    headers = {
        "Content-Type": response.content_type,
        "Content-Length": str(len(response.body)),
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Server": "gamed",
        **response.headers,
    }
    for name, value in headers.items():
        request.setHeader(name, value)
    request.write(response.body)
    request.finish()
