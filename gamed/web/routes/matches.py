"""The routes for listing matches, and for reading or following one."""

from collections.abc import Mapping
from itertools import islice
from typing import Annotated

from pydantic import BaseModel, Field

from gamed.core import record_json
from gamed.core.record import Kind, Record, Status
from gamed.core.scheduler import Scheduler
from gamed.store import reads
from gamed.store.spellings import stored_spellings
from gamed.store.store import Store
from gamed.web.feeds import Feeds
from gamed.web.paging import PageSize, PageStart
from gamed.web.replay_cache import ReplayCache
from gamed.web.replay_frames import ReplayFrames
from gamed.web.request import WebRequest
from gamed.web.response import UPGRADED, HttpError, Response
from gamed.web.router import Router

_FRAMES_PER_PAGE = 50  # static/frames.js has the same number.


class _MatchesQuery(BaseModel):
    arena: str | None = None
    player: str | None = None
    kind: Kind | None = None
    opponent: str | None = None
    lost: bool = False
    any_case: bool = False
    """`player` is as a person typed it, so its letter case and the space around it may be off."""
    status: Status | None = None
    limit: PageSize = 50
    before: PageStart | None = None

    def selects(self, record: Record) -> bool:
        """Whether a live match passes the filters that the store applies to stored ones."""
        kinds = {player.kind for player in record.players if player.name == self.player}
        return (
            self.arena in (None, record.arena)
            and (self.player is None or bool(kinds))
            and (self.kind is None or self.kind in kinds)
            and (self.opponent is None or self.opponent in record.names)
            and not self.lost
            and (self.before is None or record.number < self.before)
        )


class _FramesQuery(BaseModel):
    start: Annotated[int, Field(ge=0, lt=2**31)] = 0


class MatchRoutes:
    """Serves live and stored matches alike."""

    def __init__(
        self, scheduler: Scheduler, store: Store, replays: ReplayCache, feeds: Feeds
    ) -> None:
        self._scheduler = scheduler
        self._store = store
        self._replays = replays
        self._feeds = feeds

    def add_to(self, router: Router) -> None:
        router.add("GET", "/api/matches", self._list_matches)
        router.add("GET", "/api/matches/<match_id>", self._get_match)
        router.add("GET", "/api/matches/<match_id>/state", self._get_state)
        router.add("GET", "/api/matches/<match_id>/frames", self._get_frames)
        router.add("GET", "/api/matches/<match_id>/feed", self._open_feed)

    async def _list_matches(self, request: WebRequest) -> Mapping[str, object]:
        query = request.query(_MatchesQuery)
        if query.kind and not query.player:
            raise HttpError(400, "kind: says which player of a name is meant, so it needs player")
        if (query.opponent or query.lost) and not query.player:
            raise HttpError(400, "opponent and lost are about one player, so they need player")
        account = request.account(self._scheduler.accounts)
        if not (query.any_case and query.player):
            return await self._page(query, account)
        typed = query.player.strip()
        for name in await self._spellings(typed):
            page = await self._page(query.model_copy(update={"player": name}), account)
            if page["matches"]:
                return {**page, "player": name}
        return {"matches": [], "next": None, "player": typed}

    async def _spellings(self, typed: str) -> list[str]:
        """The names that a person may have meant, with the one that they typed first."""
        playing = (name for match in self._scheduler.matches.values() for name in match.names)
        live = [name for name in playing if name.lower() == typed.lower()]
        stored = await self._store.read(stored_spellings, typed)
        return sorted({*live, *stored}, key=lambda name: (name != typed, name))

    async def _page(self, query: _MatchesQuery, account: str | None) -> Mapping[str, object]:
        count = query.limit + 1  # The extra one shows whether there is another page.
        # The live ones are taken first. A match that ends while the store is being read is then
        # found twice, where in the other order it would be missed.
        records: list[Record] = []
        if query.status in (None, Status.LIVE):
            records += self._newest_live(query, count, account)
        if query.status is not Status.LIVE:
            records += await self._newest_stored(query, count, account)
        by_number = {record.number: record for record in records}
        page = sorted(by_number, reverse=True)[: query.limit]
        return {
            "matches": [record_json.summary(by_number[number]) for number in page],
            "next": str(page[-1]) if len(by_number) > len(page) else None,
        }

    def _newest_live(self, query: _MatchesQuery, count: int, account: str | None) -> list[Record]:
        selected = (
            match.public_record()
            for match in reversed(self._scheduler.matches.values())
            if match.options.stored and query.selects(match.record)
            if match.record.private_to in (None, account)
        )
        return list(islice(selected, count))

    async def _newest_stored(
        self, query: _MatchesQuery, count: int, account: str | None
    ) -> list[Record]:
        return await self._store.read(
            reads.latest_records,
            arena=query.arena,
            player=query.player,
            kind=query.kind,
            opponent=query.opponent,
            lost=query.lost,
            status=query.status,
            before=query.before,
            limit=count,
            public=True,
            account=account,
        )

    async def _get_match(self, request: WebRequest, match_id: str) -> Response:
        replay = await self._find(request, match_id, fresh=True)
        return Response(await self._replays.with_moves(replay, request.caller))

    async def _get_state(self, request: WebRequest, match_id: str) -> Response:
        replay = await self._find(request, match_id, fresh=True)
        return Response(replay.state())

    async def _get_frames(self, request: WebRequest, match_id: str) -> Response:
        start = request.query(_FramesQuery).start
        replay = await self._find(request, match_id, fresh=False)
        turns = range(start, start + _FRAMES_PER_PAGE)
        frames = await self._replays.frames(replay, turns, request.caller)
        return Response(b'{"frames":%s}' % frames)

    async def _open_feed(self, request: WebRequest, match_id: str) -> Response:
        request.refuse_other_sites()
        replay = await self._find(request, match_id, fresh=True)
        self._feeds.accept_viewer(request, replay)
        return UPGRADED

    async def _find(self, request: WebRequest, match_id: str, *, fresh: bool) -> ReplayFrames:
        replay = await self._replays.find(match_id, request.caller, fresh=fresh)
        if not replay:
            raise HttpError(404, "there is no such match")
        return replay
