"""The operator's pauses of arenas, which outlast a reload and a restart."""

from collections.abc import Mapping

from sqlalchemy import Connection
from twisted.internet.defer import Deferred

from gamed.core.arena import Arena
from gamed.store import pauses
from gamed.store.errors import StoreError
from gamed.store.store import Store

ALL_ARENAS = ""
"""This name stands for every arena, including those that are added later."""


class ArenaPauses:
    """Remembers which arenas are paused, and keeps the arenas and the store in step with that.

    Only a daemon has one, so a pause never holds up a command that plays in the same data folder.
    """

    def __init__(self, arenas: Mapping[str, Arena], store: Store) -> None:
        self._arenas = arenas
        self._store = store
        self._paused_names: frozenset[str] = frozenset()
        """This is replaced and never changed, because the store's thread reads it."""

    def is_paused(self, arena: str) -> bool:
        return arena in self._paused_names or ALL_ARENAS in self._paused_names

    def load(self) -> None:
        self._paused_names = self._store.read_blocking(pauses.load)

    def apply(self) -> None:
        """Pause or resume each arena, and start the matches that were waiting for that."""
        for name, arena in self._arenas.items():
            arena.paused = self.is_paused(name)
            arena.schedule_matches()

    def set_paused(self, name: str, paused: bool) -> None:
        """Pause or resume an arena, or `ALL_ARENAS`, at once. Follow it with `save`."""
        if paused:
            self._paused_names |= {name}
        elif name == ALL_ARENAS:
            self._paused_names = frozenset()
        else:
            if ALL_ARENAS in self._paused_names:  # The others stay paused, each by its name.
                self._paused_names |= frozenset(self._arenas)
            self._paused_names -= {ALL_ARENAS, name}
        self.apply()

    async def save(self) -> None:
        """Store the pauses. If that fails, raise `StoreError` and keep trying in the background."""
        try:
            await self._store.write(self._write)
        except StoreError:
            Deferred.fromCoroutine(self._store.write_with_retries(self._write))
            raise

    def _write(self, db: Connection) -> None:
        pauses.save(db, self._paused_names)
