"""The routes by which anyone makes a lobby, adds webhook bots to it, starts it and reads its state.

Whoever knows a lobby's id can do all of that, so the id is listed nowhere until the match has
started. These routes call the lobby and its match a "game".
"""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ConfigDict, ValidationError

from gamed.core.arena import Arena
from gamed.core.settings import Model, Settings
from gamed.net.webhooks.calls import Calls, calls_of, introduce
from gamed.net.webhooks.guard import Guard, UrlForbidden
from gamed.net.webhooks.lookups import TooManyLookups
from gamed.net.webhooks.player import GreetingFailed
from gamed.net.webhooks.url import UrlRefused
from gamed.util.text import excerpt
from gamed.util.wording import nearest
from gamed.web.lobby import Lobby, OpenLobbies
from gamed.web.lobby_states import LobbyStates
from gamed.web.request import WebRequest
from gamed.web.response import HttpError, Response, invalid_input
from gamed.web.router import Router

_STATUS_OF_REFUSAL = {UrlForbidden: 403, GreetingFailed: 422, TooManyLookups: 429}
# Finding the nearest match to a long word is slow, so only this much of one is compared.
_CHARACTERS_COMPARED = 100


class _NewLobbyBody(Model):
    """Any other keys are settings of the arena's game."""

    model_config = ConfigDict(extra="allow")
    arena: str | None = None


class _NewBotBody(Model):
    player_url: str
    name: str | None = None
    token: object = None  # Any type passes, because an error about its type would quote the token.
    login: bool = False
    """The browser's login stands for the token."""
    new_seat: bool = False
    """The bot gets a seat of its own, even if its URL has one, and takes nobody else's."""


class _PlayerQuery(BaseModel):
    name: str


class LobbyRoutes:
    """Serves the lobbies, and the matches that they become."""

    def __init__(
        self, arenas: Mapping[str, Arena], lobbies: OpenLobbies, states: LobbyStates, guard: Guard
    ) -> None:
        self._arenas = arenas
        self._lobbies = lobbies
        self._states = states
        self._guard = guard

    def add_to(self, router: Router) -> None:
        router.add("POST", "/game", self._create)
        router.add("PUT", "/game.addplayerurl/<lobby_id>", self._add_bot)
        router.add("PUT", "/game.addhouse/<lobby_id>", self._add_house_bot)
        router.add("PUT", "/game.start/<lobby_id>", self._start)
        router.add("GET", "/game/<lobby_id>", self._get_state)
        router.add("GET", "/api/lobbies/<lobby_id>", self._get_summary)
        router.add("DELETE", "/api/lobbies/<lobby_id>/players", self._remove_player)

    async def _create(self, request: WebRequest) -> Response:
        body = request.body(_NewLobbyBody)
        arena = self._choose_arena(body.arena)
        settings = _apply_options(arena.settings, _calls(arena).options, body.model_extra or {})
        lobby = self._lobbies.create(arena, settings, request.caller)
        return await self._get_state(request, lobby.id)

    async def _add_bot(self, request: WebRequest, lobby_id: str) -> Mapping[str, object]:
        lobby = await self._open_lobby(request, lobby_id)
        body = request.body(_NewBotBody)
        if body.login:
            request.required_account(lobby.arena.scheduler.accounts)
        token = request.credential if body.login else body.token
        account = _authenticate(lobby.arena, token)
        try:
            player = await lobby.add_bot(
                body.player_url, self._guard, request.caller, body.name, account, body.new_seat
            )
        except UrlRefused as error:
            status = _STATUS_OF_REFUSAL.get(type(error), 400)
            raise HttpError(status, f"player_url: {error}") from None
        if account and _token_owner(lobby.arena, token) != account:
            player.revoke()
            raise HttpError(401, "token: it was revoked while the bot was being called")
        return introduce(player)

    async def _add_house_bot(self, request: WebRequest, lobby_id: str) -> Mapping[str, object]:
        lobby = await self._open_lobby(request, lobby_id)
        return introduce(lobby.add_house_bot())

    async def _remove_player(self, request: WebRequest, lobby_id: str) -> Mapping[str, object]:
        lobby = await self._open_lobby(request, lobby_id)
        lobby.remove_player(request.query(_PlayerQuery).name)
        return await self._get_summary(request, lobby_id)

    async def _start(self, request: WebRequest, lobby_id: str) -> Response:
        lobby = await self._open_lobby(request, lobby_id)
        lobby.start(request.caller)
        return await self._get_state(request, lobby_id)

    async def _get_state(self, request: WebRequest, lobby_id: str) -> Response:
        """The lobby or its match, in the format of the game that is played there."""
        if lobby := self._lobbies.get(lobby_id):
            state = _calls(lobby.arena).gathering(lobby.table)
        else:
            state = await self._match_state(request, lobby_id)
        return Response(state + b"\n")

    async def _get_summary(self, request: WebRequest, lobby_id: str) -> Mapping[str, object]:
        """What the lobby's page shows, in one format for all games."""
        lobby = self._lobbies.get(lobby_id)
        if not lobby:
            await self._match_state(request, lobby_id)  # This raises a 404 if it never started.
            return {"started": True}
        players = [{"name": player.name, "kind": player.kind} for player in lobby.table.waiting]
        return {
            "started": False,
            "arena": lobby.arena.name,
            "game": lobby.arena.game.name,
            "settings": lobby.table.options.settings.model_dump(mode="json"),
            "seats": lobby.most_players,
            "players": players,
        }

    async def _open_lobby(self, request: WebRequest, lobby_id: str) -> Lobby:
        lobby = self._lobbies.get(lobby_id)
        if not lobby:
            await self._match_state(request, lobby_id)  # This raises a 404 if it never started.
            raise HttpError(409, "the game has already started; POST /game makes another")
        return lobby

    async def _match_state(self, request: WebRequest, lobby_id: str) -> bytes:
        state = await self._states.get(lobby_id, request.caller)
        if not state:
            raise HttpError(404, "there is no such game, or it has expired; POST /game makes one")
        return state

    def _choose_arena(self, name: str | None) -> Arena:
        choices = {
            arena.name: arena
            for arena in self._arenas.values()
            if calls_of(arena.game) and not arena.closed
        }
        if not choices:
            raise HttpError(404, "no arena here is for webhook bots")
        if name is None:
            return max(choices.values(), key=_priority_as_default)
        if name not in choices:
            hint = nearest(name[:_CHARACTERS_COMPARED], choices)
            raise HttpError(400, f"arena: there is none of that name for webhook bots; {hint}")
        return choices[name]


def _calls(arena: Arena) -> Calls:
    """The webhook calls of an arena that is known to be for webhook bots."""
    calls = calls_of(arena.game)
    assert calls
    return calls


def _priority_as_default(arena: Arena) -> tuple[bool, bool]:
    """Prefer an arena of the default game, and then one that is named after its game."""
    return _calls(arena).default, arena.name == arena.game.name


def _apply_options(
    settings: Settings, allowed: Sequence[str], options: Mapping[str, object]
) -> Settings:
    """The arena's settings, with the changes that the lobby's maker chose. A null changes none."""
    for key in options:
        if key not in allowed:
            hint = nearest(key[:_CHARACTERS_COMPARED], [*allowed, "arena"])
            raise HttpError(400, f"{excerpt(key, 60)}: unknown key; {hint}")
    try:
        return settings.changed({key: value for key, value in options.items() if value is not None})
    except ValidationError as error:
        raise invalid_input(type(settings), error) from None


def _authenticate(arena: Arena, token: object) -> str | None:
    """The account that a bot will play as, or None for a guest."""
    if token is None or token == "":
        if not arena.settings.guests:
            raise HttpError(401, "this arena is for accounts only: add token to the body")
        return None
    account = _token_owner(arena, token)
    if not account:
        raise HttpError(401, "token: it belongs to no account")
    return account


def _token_owner(arena: Arena, token: object) -> str | None:
    return arena.scheduler.accounts.owner(token) if isinstance(token, str) else None
