"""The route that lists the arenas."""

from collections.abc import Mapping
from itertools import islice
from typing import TypedDict

from gamed.core.arena import Arena
from gamed.core.record import Kind
from gamed.util.json_types import JsonObject
from gamed.web.policy import WebPolicy
from gamed.web.request import WebRequest
from gamed.web.router import Router

_QUEUED_PLAYERS_SHOWN = 20


class _PortJson(TypedDict):
    port: int
    tls: bool


class _ArenaJson(TypedDict):
    name: str
    game: str
    title: str
    ports: list[_PortJson]
    settings: JsonObject
    rated: bool
    paused: bool
    queued: int
    queue: list[str]
    queue_kinds: list[Kind]
    live: int


class ArenaRoutes:
    """Serves each arena's settings and ports, and who is waiting in it."""

    def __init__(self, arenas: Mapping[str, Arena], policy: WebPolicy) -> None:
        self._arenas = arenas
        self._policy = policy

    def add_to(self, router: Router) -> None:
        router.add("GET", "/api/arenas", self._list_arenas)

    def _list_arenas(self, request: WebRequest) -> dict[str, list[_ArenaJson]]:
        return {"arenas": [self._describe(arena) for arena in self._arenas.values()]}

    def _describe(self, arena: Arena) -> _ArenaJson:
        ports = self._policy.arena_ports.get(arena.name, ())
        first_in_queue = list(islice(arena.queue.waiting, _QUEUED_PLAYERS_SHOWN))
        return {
            "name": arena.name,
            "game": arena.game.name,
            "title": arena.game.title,
            "ports": [{"port": port, "tls": tls} for port, tls in ports],
            "settings": arena.settings.model_dump(mode="json"),
            "rated": arena.game.rated,
            "paused": arena.paused,
            "queued": len(arena.queue.waiting),
            "queue": [player.name for player in first_in_queue],
            "queue_kinds": [player.kind for player in first_in_queue],
            "live": sum(match.options.stored for match in arena.matches.values()),
        }
