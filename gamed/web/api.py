"""The JSON API: arenas, matches, ladders and health."""

from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from gamed.core import record_json
from gamed.core.arena import Arena
from gamed.core.record import Kind, Record, Status
from gamed.core.scheduler import Scheduler
from gamed.store import reads
from gamed.store.store import Store
from gamed.web.call import Call, HttpError
from gamed.web.policy import WebPolicy
from gamed.web.router import Router

_PAGE = 500
Count = Annotated[int, Field(ge=0, lt=2**62)]
Limit = Annotated[int, Field(ge=1), AfterValidator(lambda limit: min(limit, _PAGE))]


class MatchesQuery(BaseModel):
    arena: str | None = None
    player: str | None = None
    kind: Kind | None = None
    status: Status | None = None
    limit: Limit = 50
    before: Count | None = None

    def admits(self, record: Record) -> bool:
        kinds = {own.kind for own in record.players if own.name == self.player}
        return (
            self.arena in (None, record.arena)
            and (self.player is None or bool(kinds))
            and (self.kind is None or self.kind in kinds)
            and (self.before is None or record.number < self.before)
        )


class LadderQuery(BaseModel):
    limit: Limit = _PAGE
    offset: Count = 0
    kind: Kind | None = None


class PlayerQuery(BaseModel):
    kind: Kind | None = None


class Api:
    def __init__(
        self, scheduler: Scheduler, arenas: Mapping[str, Arena], store: Store, policy: WebPolicy
    ) -> None:
        self._arenas = arenas
        self._scheduler, self._store, self._policy = scheduler, store, policy

    def add_to(self, router: Router) -> None:
        router.add("GET /healthz", self.health)
        router.add("GET /api/arenas", self.arenas)
        router.add("GET /api/matches", self.matches)
        router.add("GET /api/leaderboard/<arena>", self.leaderboard)
        router.add("GET /api/players/<arena>/<name>", self.player)

    def health(self, call: Call) -> Any:
        if holds := self._scheduler.holds:
            raise HttpError(503, "; ".join(holds.values()))
        repairs = self._store.repairs
        return {"status": "ok"} | ({"repaired": repairs[-1]} if repairs else {})

    def arenas(self, call: Call) -> Any:
        return {"arenas": [self._arena(arena) for arena in self._arenas.values()]}

    def _arena(self, arena: Arena) -> dict[str, Any]:
        ports = self._policy.arena_ports.get(arena.name, ())
        queue = list(islice(arena.queue.waiting, 20))
        return {
            "name": arena.name,
            "game": arena.game.name,
            "title": arena.game.title,
            "ports": [{"port": port, "tls": tls} for port, tls in ports],
            "settings": arena.settings.model_dump(mode="json"),
            "rated": arena.game.rated,
            "paused": arena.paused,
            "queued": len(arena.queue.waiting),
            "queue": [player.name for player in queue],
            "queue_kinds": [player.kind for player in queue],
            "live": sum(match.options.stored for match in arena.matches.values()),
        }

    async def matches(self, call: Call) -> Any:
        query = call.query(MatchesQuery)
        if query.kind and not query.player:
            raise HttpError(400, "kind: says which player of a name is meant, so it needs player")
        wanted = query.limit + 1
        found: dict[int, Record] = {}
        # The live ones first: one that ends meanwhile is then met twice, and never missed.
        if query.status in (None, Status.LIVE):
            newest = reversed(self._scheduler.matches.values())
            live = (
                match for match in newest if match.options.stored and query.admits(match.record)
            )
            found = {match.record.number: match.public_record() for match in islice(live, wanted)}
        if query.status is not Status.LIVE:
            filters = query.model_dump() | {"limit": wanted}
            found |= {r.number: r for r in await self._store.read(reads.latest, **filters)}
        page = sorted(found, reverse=True)[: query.limit]
        return {
            "matches": [record_json.summary(found[number]) for number in page],
            "next": str(page[-1]) if len(found) > len(page) else None,
        }

    async def leaderboard(self, call: Call, arena: str) -> Any:
        query = call.query(LadderQuery)
        page = await self._store.read(reads.leaderboard, arena, **query.model_dump())
        known = page["players"] or arena in self._arenas
        if not (known or arena in await self._store.read(reads.arenas)):
            raise HttpError(404, "there is no such arena")
        return page

    async def player(self, call: Call, arena: str, name: str) -> Any:
        page = await self._store.read(reads.player, arena, name, call.query(PlayerQuery).kind)
        if not page:
            raise HttpError(404, "nobody of that name has finished a match in this arena")
        return page
