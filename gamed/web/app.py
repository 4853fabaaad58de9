"""The web port's routes."""

from collections.abc import Mapping

from gamed.core.arena import Arena
from gamed.core.scheduler import Scheduler
from gamed.net.limits import ConnectionLimiter
from gamed.net.webhooks.guard import Guard
from gamed.store.store import Store
from gamed.tournaments.manager import TournamentManager
from gamed.web.api import Api
from gamed.web.exhibition import Exhibitions
from gamed.web.feed import Feeds
from gamed.web.lobby import Lobby
from gamed.web.pages import Pages
from gamed.web.policy import WebPolicy
from gamed.web.reel_cache import Reels
from gamed.web.router import Router
from gamed.web.site import WebSite
from gamed.web.stage import Stage
from gamed.web.tournaments import Tournaments


def make_site(
    scheduler: Scheduler,
    arenas: Mapping[str, Arena],
    limiter: ConnectionLimiter,
    policy: WebPolicy,
    store: Store,
    tournaments: TournamentManager,
) -> WebSite:
    router, pages = Router(limiter, policy), Pages(policy)
    reels = Reels(scheduler, limiter, store.find)
    feeds = Feeds(scheduler, limiter, reels)
    scheduler.listeners += [reels, feeds]
    for routes in (
        Api(scheduler, arenas, store, policy),
        feeds,
        Tournaments(tournaments),
        Lobby(scheduler, arenas, limiter, Guard(scheduler.timekeeper, limiter, policy), reels),
        Stage(scheduler, arenas, limiter, policy, pages, Exhibitions(scheduler, feeds.channels)),
        pages,
    ):
        routes.add_to(router)
    return WebSite(router, scheduler.timekeeper, limiter)
