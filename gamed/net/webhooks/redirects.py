"""Following a bot's redirects, as Battlesnake's official client does.

A redirect within the bot's own scheme, host and port uses the addresses that were checked when the
bot was added. Any other leads to a URL that nobody has checked, so it goes to a `RedirectCheck`.
No message here repeats a URL, since that may hold a secret.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urljoin

from twisted.internet.defer import Deferred

from gamed.core.record import Fault, Reason
from gamed.core.timekeeper import Timekeeper
from gamed.net.webhooks.client import Failed, Replied, WebhookClient, request_head
from gamed.net.webhooks.guard import CheckedUrl
from gamed.net.webhooks.url import BotUrl, UrlRefused, literal, parse_url

RedirectCheck = Callable[[CheckedUrl, BotUrl], Awaitable[CheckedUrl]]
"""Checks where the bot at the first URL has redirected a call to. Raises `UrlRefused`."""

MOST_REDIRECTS = 10

# After any other redirect the request becomes a GET, with no body.
_KEEP_THE_METHOD = (307, 308)


async def own_port_only(bot: CheckedUrl, url: BotUrl) -> CheckedUrl:
    """The check for a server that gamed has started, which may only give itself another name."""
    address = literal(url.host)
    is_local = url.host == "localhost" or (
        address and (address.is_loopback or address.is_unspecified)
    )
    if not is_local or (url.secure, url.port) != (bot.url.secure, bot.url.port):
        raise UrlRefused("a bot that gamed runs may redirect only to its own port")
    return replace(bot, url=url)


class _Call(NamedTuple):
    """A request, with where its outcome goes."""

    head: bytes
    body: bytes | None
    replied: Replied
    failed: Failed


class RedirectingClient(WebhookClient):
    """A client that follows redirects, within the time of the call that got them.

    It has a second such client for the last other origin that it was sent to. So a bot that always
    redirects to one place costs one check and one more connection for the whole match.
    """

    def __init__(
        self,
        timekeeper: Timekeeper,
        target: CheckedUrl,
        reply_limit: int,
        lap: Callable[[], None],
        check: RedirectCheck,
    ) -> None:
        super().__init__(timekeeper, target, reply_limit, lap)
        self._target, self._check = target, check
        self._elsewhere: RedirectingClient | None = None
        self._redirects = 0
        """How many redirects have led to the request that is under way."""
        self._handed_over: _Call | None = None
        """The call, while it is waiting for a check or for the other origin."""

    def call(
        self, request_head: bytes, body: bytes | None, replied: Replied, failed: Failed
    ) -> None:
        if self._handed_over:
            self._drop_other_origin()
        self._redirects = 0
        super().call(request_head, body, replied, failed)

    def disconnect(self) -> None:
        self._drop_other_origin()
        super().disconnect()

    def redirected(self, status: int, location: bytes) -> None:
        method, target, _ = self._request.decode("latin-1").split(" ", 2)
        body: bytes | None = self._request.partition(b"\r\n\r\n")[2]
        if method == "GET" or status not in _KEEP_THE_METHOD:
            method, body = "GET", None
        try:
            if self._redirects == MOST_REDIRECTS:
                raise UrlRefused(f"it came after {MOST_REDIRECTS} others")
            url = _resolve(self._url.origin + target, location)
        except UrlRefused as error:
            self._failed(_refusal(error))
            return
        call = _Call(request_head(method, url, url.target), body, self.replied, self._failed)
        self.lap()
        if url.origin == self._url.origin:
            self._follow(call, self._redirects + 1)
        else:
            self._handed_over = call
            Deferred.fromCoroutine(self._hand_over(call, url))

    def _follow(self, call: _Call, redirects: int) -> None:
        self.call(*call)
        self._redirects = redirects

    async def _hand_over(self, call: _Call, url: BotUrl) -> None:
        def replied(status: int, body: bytes) -> None:
            self._handed_over = None
            call.replied(status, body)

        def failed(fault: Fault) -> None:
            self._handed_over = None
            call.failed(fault)

        if not self._elsewhere or self._elsewhere._url.origin != url.origin:
            try:
                target = await self._check(self._target, url)
            except UrlRefused as error:
                if self._handed_over is call:
                    failed(_refusal(error))
                return
            if self._handed_over is not call:  # It was given up during the check.
                return
            if self._elsewhere:
                self._elsewhere.disconnect()
            self._elsewhere = RedirectingClient(
                self._timekeeper, target, self._reply_limit, self.lap, self._check
            )
        self._elsewhere._follow(call._replace(replied=replied, failed=failed), self._redirects + 1)

    def _drop_other_origin(self) -> None:
        self._handed_over = None
        if self._elsewhere:
            self._elsewhere.disconnect()


def _resolve(base: str, location: bytes) -> BotUrl:
    try:
        return parse_url(urljoin(base, location.decode().replace(" ", "%20")))
    except ValueError:
        raise UrlRefused("its Location is not a URL") from None


def _refusal(error: UrlRefused) -> Fault:
    return Fault(Reason.PROTOCOL_ERROR, f"its redirect was not followed: {error}")
