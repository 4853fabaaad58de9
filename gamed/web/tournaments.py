"""Tournaments in the API."""

from typing import Any

from pydantic import BaseModel

from gamed.tournaments.manager import TournamentManager
from gamed.web.call import Call, HttpError
from gamed.web.router import Router


class PageQuery(BaseModel):
    brief: bool = False


class Tournaments:
    def __init__(self, tournaments: TournamentManager) -> None:
        self._tournaments = tournaments

    def add_to(self, router: Router) -> None:
        router.add("GET /api/tournaments", self.listing)
        router.add("GET /api/tournaments/<name>", self.page)

    async def listing(self, call: Call) -> Any:
        return {"tournaments": await self._tournaments.listing()}

    async def page(self, call: Call, name: str) -> Any:
        brief = call.query(PageQuery).brief
        page = await self._tournaments.page(name)
        if not page:
            raise HttpError(404, "there is no such tournament")
        return page | ({"cross_table": None, "bracket": None} if brief else {})
