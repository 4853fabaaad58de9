"""The web port's routes."""

from gamed.core.scheduler import Scheduler
from gamed.net.limits import Gate
from gamed.net.webhooks.guard import Guard
from gamed.store.store import Store
from gamed.tournaments.desk import Desk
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
    scheduler: Scheduler, gate: Gate, policy: WebPolicy, store: Store, desk: Desk
) -> WebSite:
    router, pages = Router(gate, policy), Pages(policy)
    reels = Reels(scheduler, gate, store.find)
    feeds = Feeds(scheduler, gate, reels)
    scheduler.listeners += [reels, feeds]
    for routes in (
        Api(scheduler, store, policy),
        feeds,
        Tournaments(desk),
        Lobby(scheduler, gate, Guard(scheduler.keeper, gate, policy), reels),
        Stage(scheduler, gate, policy, pages, Exhibitions(scheduler, feeds.channels)),
        pages,
    ):
        routes.add_to(router)
    return WebSite(router, scheduler.keeper, gate)
