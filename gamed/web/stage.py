"""What the pages need beyond the API: what to show, and a seat for a person."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from gamed import games
from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.net.limits import ConnectionLimiter
from gamed.web import websocket
from gamed.web.call import Call, HttpError
from gamed.web.exhibition import Exhibitions
from gamed.web.pages import Pages, has_file
from gamed.web.play import PlaySocket
from gamed.web.policy import WebPolicy
from gamed.web.router import TAKEN_OVER, Reply, Router


class PlayQuery(BaseModel):
    ids: bool = False


class Stage:
    def __init__(
        self,
        scheduler: Scheduler,
        arenas: Mapping[str, Arena],
        limiter: ConnectionLimiter,
        policy: WebPolicy,
        pages: Pages,
        exhibitions: Exhibitions,
    ) -> None:
        self._arenas = arenas
        self._scheduler, self._limiter, self._policy = scheduler, limiter, policy
        self._pages, self._exhibitions = pages, exhibitions

    def add_to(self, router: Router) -> None:
        router.add("GET /api/games", self.games)
        router.add("GET /api/arenas/<arena>/showing", self.showing)
        router.add("GET /play/<arena>", self.play)

    def games(self, call: Call) -> Any:
        return {
            "head_images": self._policy.head_images,
            "games": {
                name: {
                    "title": game.title,
                    "pace": game.pace,
                    "lobby": game.calls is not None,
                    "board": has_file(name, "board.js"),
                    "play": has_file(name, "play.js"),
                }
                for name in games.names()
                if (game := games.load(name))
            },
        }

    def showing(self, call: Call, name: str) -> Any:
        """A match worth a look: the newest live one, or else an exhibition."""
        arena = self._arenas.get(name)
        if not arena:  # It may be a tournament's, or one that was removed.
            return {"id": None}
        real = (match for match in reversed(arena.matches.values()) if match.options.stored)
        match = next(real, None) or self._exhibitions.showing(arena)
        return {"id": match and match.id}

    def play(self, call: Call, name: str) -> Reply:
        if not websocket.is_wanted(call):
            return self._pages.page(call)
        call.refuse_other_sites()
        arena = self._arena(name)
        if name not in self._policy.arena_ports:
            raise HttpError(403, "this arena takes no players")
        if arena.closed:
            raise HttpError(503, arena.closed)
        protocol = games.load(arena.game.name).protocol(arena, self._limiter)
        protocol.announces_match_ids = call.query(PlayQuery).ids
        PlaySocket(call, protocol)
        return TAKEN_OVER

    def _arena(self, name: str) -> Arena:
        if name not in self._arenas:
            raise HttpError(404, "there is no such arena")
        return self._arenas[name]
