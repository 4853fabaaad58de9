"""The routes for the pages, and for what only the pages need from the daemon.

Every page is the same HTML file. Its script, static/app.js, reads the path and draws the page.
"""

from collections.abc import Callable, Mapping
from typing import TypedDict

from pydantic import BaseModel

from gamed import games
from gamed.core.arena import Arena
from gamed.net.limits import ConnectionLimiter
from gamed.web import websocket
from gamed.web.exhibitions import Exhibitions
from gamed.web.play_socket import PlaySocket
from gamed.web.policy import WebPolicy
from gamed.web.request import WebRequest
from gamed.web.response import UPGRADED, HttpError, Response
from gamed.web.router import Router
from gamed.web.routes.files import FileRoutes
from gamed.web.static_files import game_has_file

_PAGE_PATHS = (
    "/",
    "/arena/<arena>",
    "/lobby/<lobby_id>",
    "/matches",
    "/player/<arena>",
    "/player/<arena>/<name>",
    "/projector",
    "/submit/<name>",
    "/tournament/<name>",
    "/tournaments",
)


class _PlayQuery(BaseModel):
    ids: bool = False
    """Tell the player each match's id and its seat, so that the page can draw the board."""
    login: bool = False
    """Play as the account that the browser is logged in to."""


class _GameJson(TypedDict):
    title: str
    pace: float
    lobby: bool
    board: bool
    play: bool
    about: bool
    starter: bool


class PageRoutes:
    """Serves the pages, tells them what there is to show, and lets a person play from one."""

    def __init__(
        self,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        policy: WebPolicy,
        files: FileRoutes,
        exhibitions: Exhibitions,
        on_match_page: Callable[[str], None],
    ) -> None:
        """`on_match_page` is given a match's id whenever its page is asked for."""
        self._on_match_page = on_match_page
        self._arenas = arenas
        self._limiter = limiter
        self._policy = policy
        self._files = files
        self._exhibitions = exhibitions

    def add_to(self, router: Router) -> None:
        for path in _PAGE_PATHS:
            router.add("GET", path, self._get_page)
        router.add("GET", "/match/<match_id>", self._get_match_page)
        router.not_found_page = self._files.not_found_page
        router.add("GET", "/api/games", self._list_games)
        router.add("GET", "/api/arenas/<arena_name>/showing", self._choose_match_to_show)
        router.add("GET", "/play/<arena_name>", self._play)

    def _get_page(self, request: WebRequest, **path_parts: str) -> Response:
        return self._files.get_page_file(request, "index.html")

    def _get_match_page(self, request: WebRequest, match_id: str) -> Response:
        self._on_match_page(match_id)
        return self._get_page(request)

    def _list_games(self, request: WebRequest) -> Mapping[str, object]:
        return {
            "head_images": self._policy.head_images,
            "games": {name: _describe_game(name) for name in games.names()},
        }

    def _choose_match_to_show(self, request: WebRequest, arena_name: str) -> dict[str, str | None]:
        """The id of the arena's newest live match, or else of an exhibition, which may start."""
        arena = self._arenas.get(arena_name)
        if not arena:  # It may be a tournament's, or one that was removed.
            return {"id": None}
        for match in reversed(arena.matches.values()):
            if match.options.stored:
                return {"id": match.id}
        exhibition = self._exhibitions.find_or_start(arena)
        return {"id": exhibition.id if exhibition else None}

    def _play(self, request: WebRequest, arena_name: str) -> Response:
        """This path is both the page for playing, and the WebSocket that the page opens."""
        if not websocket.is_upgrade(request):
            return self._get_page(request)
        request.refuse_other_sites()
        arena = self._arenas.get(arena_name)
        if not arena:
            raise HttpError(404, "there is no such arena")
        if arena_name not in self._policy.arena_ports:
            raise HttpError(403, "this arena takes no players")
        if arena.closed:
            raise HttpError(503, arena.closed)
        query = request.query(_PlayQuery)
        if query.login:
            request.required_account(arena.scheduler.accounts)
        protocol = games.load(arena.game.name).protocol(arena, self._limiter)
        protocol.announces_match_ids = query.ids
        if query.login and request.credential:
            protocol.slash_auth(request.credential)
        PlaySocket(request, protocol)
        return UPGRADED


def _describe_game(name: str) -> _GameJson:
    game = games.load(name)
    return {
        "title": game.title,
        "pace": game.pace,
        "lobby": game.calls is not None,
        "board": game_has_file(name, "board.js"),
        "play": game_has_file(name, "play.js"),
        "about": game_has_file(name, "about.js"),
        "starter": game_has_file(name, "starter.py"),
    }
