"""Puts the web port together from its routes and the objects that they share."""

from collections.abc import Mapping

from gamed.core.arena import Arena
from gamed.core.record import Record
from gamed.core.scheduler import Scheduler
from gamed.net.limits import ConnectionLimiter
from gamed.net.webhooks.guard import Guard
from gamed.store.store import Store
from gamed.submissions.contests import Contests
from gamed.tournaments.manager import TournamentManager
from gamed.tournaments.story import Stories
from gamed.web.exhibitions import Exhibitions
from gamed.web.feeds import Feeds
from gamed.web.kept_exhibitions import KeptExhibitions
from gamed.web.lobby import OpenLobbies
from gamed.web.lobby_states import LobbyStates
from gamed.web.policy import WebPolicy
from gamed.web.replay_cache import ReplayCache
from gamed.web.router import Router
from gamed.web.routes.arenas import ArenaRoutes
from gamed.web.routes.files import FileRoutes
from gamed.web.routes.health import HealthRoutes
from gamed.web.routes.ladders import LadderRoutes
from gamed.web.routes.lobbies import LobbyRoutes
from gamed.web.routes.login import LoginRoutes
from gamed.web.routes.matches import MatchRoutes
from gamed.web.routes.pages import PageRoutes
from gamed.web.routes.submissions import SubmissionRoutes
from gamed.web.routes.tournaments import TournamentRoutes
from gamed.web.site import WebSite


def make_site(
    scheduler: Scheduler,
    arenas: Mapping[str, Arena],
    limiter: ConnectionLimiter,
    policy: WebPolicy,
    store: Store,
    tournaments: TournamentManager,
    contests: Contests,
) -> WebSite:
    """Make the web port's factory. The caller may add more routes to its `router`."""
    kept_exhibitions = KeptExhibitions(store.folder / "exhibitions")

    async def find_record(match_id: str) -> Record | None:
        return await store.find_record(match_id) or await kept_exhibitions.find(match_id)

    def on_match_page(match_id: str) -> None:
        if replay := replays.find_in_memory(match_id):
            kept_exhibitions.page_opened(replay.record)

    replays = ReplayCache(scheduler, limiter, find_record)
    feeds = Feeds(scheduler, limiter, replays)
    lobby_states = LobbyStates(scheduler, replays)
    scheduler.listeners += [replays, feeds, lobby_states, kept_exhibitions]
    exhibitions = Exhibitions(scheduler, feeds.has_viewers)
    guard = Guard(scheduler.timekeeper, limiter, policy)
    files = FileRoutes(policy)

    router = Router(limiter, policy)
    HealthRoutes(scheduler, store).add_to(router)
    ArenaRoutes(arenas, policy).add_to(router)
    MatchRoutes(scheduler, store, replays, feeds).add_to(router)
    LadderRoutes(arenas, store).add_to(router)
    TournamentRoutes(tournaments, contests, Stories(scheduler, store, tournaments)).add_to(router)
    LoginRoutes(scheduler.accounts).add_to(router)
    SubmissionRoutes(scheduler.accounts, store, contests).add_to(router)
    LobbyRoutes(arenas, OpenLobbies(limiter), lobby_states, guard).add_to(router)
    PageRoutes(arenas, limiter, policy, files, exhibitions, on_match_page).add_to(router)
    files.add_to(router)
    return WebSite(router, scheduler.timekeeper, limiter)
