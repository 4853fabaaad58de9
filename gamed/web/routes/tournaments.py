"""The routes for listing tournaments, and for how one stands."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from gamed.submissions.contests import Contests
from gamed.tournaments.manager import TournamentManager
from gamed.tournaments.story import Stories
from gamed.web.request import WebRequest
from gamed.web.response import HttpError
from gamed.web.router import Router


class _TournamentQuery(BaseModel):
    brief: bool = False
    """Leave out the cross table, the bracket and the rounds, which can be large."""


class _StoryQuery(BaseModel):
    after: Annotated[int, Field(ge=0, lt=2**62)] | None = None


class TournamentRoutes:
    """Serves running and stored tournaments alike."""

    def __init__(self, manager: TournamentManager, contests: Contests, stories: Stories) -> None:
        self._manager, self._contests, self._stories = manager, contests, stories

    def add_to(self, router: Router) -> None:
        router.add("GET", "/api/tournaments", self._list_tournaments)
        router.add("GET", "/api/tournaments/<name>", self._get_tournament)
        router.add("GET", "/api/tournaments/<name>/story", self._get_story)

    async def _list_tournaments(self, request: WebRequest) -> Mapping[str, object]:
        return {"tournaments": await self._manager.listing()}

    async def _get_tournament(self, request: WebRequest, name: str) -> Mapping[str, object]:
        query = request.query(_TournamentQuery)
        await self._contests.wait_while_starting(lambda: self._manager.is_prepared(name))
        page = await self._manager.page(name)
        if not page:
            raise HttpError(404, "there is no such tournament")
        if query.brief:
            return {**page, "cross_table": None, "bracket": None, "rounds": None}
        return page

    async def _get_story(self, request: WebRequest, name: str) -> Mapping[str, object]:
        after = request.query(_StoryQuery).after
        await self._contests.wait_while_starting(lambda: self._manager.is_prepared(name))
        if not (step := await self._stories.step(name, after)):
            raise HttpError(404, "there is no such tournament")
        return step
