"""The route by which a supervisor checks the daemon."""

from gamed.core.scheduler import Scheduler
from gamed.store.store import Store
from gamed.web.request import WebRequest
from gamed.web.response import HttpError
from gamed.web.router import Router


class HealthRoutes:
    """Serves /healthz, which fails while something keeps all new matches from starting."""

    def __init__(self, scheduler: Scheduler, store: Store) -> None:
        self._scheduler = scheduler
        self._store = store

    def add_to(self, router: Router) -> None:
        router.add("GET", "/healthz", self._get_health)

    def _get_health(self, request: WebRequest) -> dict[str, str]:
        if self._scheduler.holds:
            raise HttpError(503, "; ".join(self._scheduler.holds.values()))
        health = {"status": "ok"}
        if self._store.repairs:
            health["repaired"] = self._store.repairs[-1]
        return health
