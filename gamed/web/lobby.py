"""The routes by which anyone makes a game, adds webhook bots to it, starts it and reads its state.

Whoever knows a game's id can do all of that, so it is listed nowhere until the game has started.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ConfigDict

from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.core.settings import Model, Settings
from gamed.net.limits import ConnectionLimiter
from gamed.net.webhooks.calls import Calls, calls_of, introduce
from gamed.net.webhooks.guard import Guard, UrlForbidden
from gamed.net.webhooks.lookups import TooManyLookups
from gamed.net.webhooks.player import GreetingFailed
from gamed.net.webhooks.url import UrlRefused
from gamed.util.text import excerpt
from gamed.util.wording import nearest
from gamed.web.call import Call, HttpError, validate
from gamed.web.game_states import GameStates
from gamed.web.gathering import Gathering
from gamed.web.reel_cache import Reels
from gamed.web.router import Reply, Router

_STATUS = {UrlForbidden: 403, GreetingFailed: 422, TooManyLookups: 429}
_NO_SUCH_GAME = "there is no such game, or it has expired; POST /game makes one"


class _NewGame(Model):
    """The other keys are settings of the arena's game."""

    model_config = ConfigDict(extra="allow")
    arena: str | None = None


class _NewPlayer(Model):
    player_url: str
    name: str | None = None
    token: Any = None  # Of any type, since an error about its type would repeat it.


class Lobby:
    def __init__(
        self,
        scheduler: Scheduler,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        guard: Guard,
        reels: Reels,
    ) -> None:
        self._arenas = arenas
        self._scheduler, self._limiter, self._guard = scheduler, limiter, guard
        self._states = GameStates(scheduler, reels)
        self._open: dict[str, Gathering] = {}
        self._by_caller: Counter[str | None] = Counter()

    def add_to(self, router: Router) -> None:
        router.add("POST /game", self._create)
        router.add("PUT /game.addplayerurl/<id>", self._add_bot)
        router.add("PUT /game.addhouse/<id>", self._add_house)
        router.add("PUT /game.start/<id>", self._start)
        router.add("GET /game/<id>", self._show)
        router.add("GET /api/lobbies/<id>", self._describe)

    async def _create(self, call: Call) -> Reply:
        wish, caller, limits = call.body(_NewGame), call.caller, self._limiter.limits
        arena, calls = self._arena(wish.arena)
        settings = _settings(arena.settings, calls.options, wish.model_extra or {})
        if caller and self._by_caller[caller] >= limits.lobbies_per_address:
            raise HttpError(
                429,
                f"your address has {self._by_caller[caller]} games that aren't started "
                "(limits.lobbies_per_address); use one of those",
            )
        if len(self._open) >= limits.open_lobbies:
            raise HttpError(
                429, "too many games are waiting to start (limits.open_lobbies); try again later"
            )

        def closed() -> None:
            del self._open[gathering.id]
            self._by_caller[caller] -= 1
            if not self._by_caller[caller]:
                del self._by_caller[caller]

        gathering = Gathering(arena, settings, closed)
        self._open[gathering.id] = gathering
        self._by_caller[caller] += 1
        return await self._show(call, gathering.id)

    async def _add_bot(self, call: Call, game_id: str) -> dict[str, Any]:
        gathering = await self._gathering(call, game_id)
        wish = call.body(_NewPlayer)
        account = self._account(gathering.arena, wish.token)
        try:
            player = await gathering.add_bot(
                wish.player_url, self._guard, call.caller, wish.name, account
            )
        except UrlRefused as error:
            raise HttpError(_STATUS.get(type(error), 400), f"player_url: {error}") from None
        if account and self._scheduler.accounts.owner(wish.token) != account:
            player.revoke()
            raise HttpError(401, "token: it was revoked while the bot was being called")
        return introduce(player)

    async def _add_house(self, call: Call, game_id: str) -> dict[str, Any]:
        return introduce((await self._gathering(call, game_id)).add_house())

    async def _start(self, call: Call, game_id: str) -> Reply:
        (await self._gathering(call, game_id)).start(call.caller)
        return await self._show(call, game_id)

    async def _show(self, call: Call, game_id: str) -> Reply:
        if gathering := self._open.get(game_id):
            calls = calls_of(gathering.arena.game)
            assert calls
            return Reply(calls.gathering(gathering.table) + b"\n")
        if state := await self._states.get(game_id, call.caller):
            return Reply(state + b"\n")
        raise HttpError(404, _NO_SUCH_GAME)

    async def _describe(self, call: Call, game_id: str) -> dict[str, Any]:
        """The same for every game, unlike its state."""
        if gathering := self._open.get(game_id):
            table = gathering.table
            return {
                "started": False,
                "arena": table.arena.name,
                "seats": table.options.settings.seats()[1],
                "players": [{"name": own.name, "kind": own.kind} for own in table.waiting],
            }
        if await self._states.get(game_id, call.caller):
            return {"started": True}
        raise HttpError(404, _NO_SUCH_GAME)

    async def _gathering(self, call: Call, game_id: str) -> Gathering:
        if gathering := self._open.get(game_id):
            return gathering
        if await self._states.get(game_id, call.caller):
            raise HttpError(409, "the game has already started; POST /game makes another")
        raise HttpError(404, _NO_SUCH_GAME)

    def _arena(self, name: str | None) -> tuple[Arena, Calls]:
        choices = {
            arena.name: (arena, calls)
            for arena in self._arenas.values()
            if (calls := calls_of(arena.game)) and not arena.closed
        }
        if not choices:
            raise HttpError(404, "no arena here is for webhook bots")
        if name is None:
            return max(choices.values(), key=_usualness)
        if name not in choices:
            hint = nearest(name[:100], choices)
            raise HttpError(400, f"arena: there is none of that name for webhook bots; {hint}")
        return choices[name]

    def _account(self, arena: Arena, token: Any) -> str | None:
        if token is None or token == "":
            if not arena.settings.guests:
                raise HttpError(401, "this arena is for accounts only: add token to the body")
            return None
        account = self._scheduler.accounts.owner(token) if isinstance(token, str) else None
        if not account:
            raise HttpError(401, "token: it belongs to no account")
        return account


def _usualness(choice: tuple[Arena, Calls]) -> tuple[bool, bool]:
    arena, calls = choice
    return calls.default, arena.name == arena.game.name


def _settings(usual: Settings, options: Sequence[str], chosen: dict[str, Any]) -> Settings:
    for key in chosen:
        if key not in options:
            hint = nearest(key[:100], [*options, "arena"])
            raise HttpError(400, f"{excerpt(key, 60)}: unknown key; {hint}")
    given = {key: value for key, value in chosen.items() if value is not None}
    return validate(type(usual), usual.model_dump(mode="json") | given)
