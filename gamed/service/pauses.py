"""The operator's pauses of arenas, which outlast a reload and a restart."""

from collections.abc import Mapping

from sqlalchemy import Connection
from twisted.internet.defer import Deferred

from gamed.core.arena import Arena
from gamed.store import pauses
from gamed.store.errors import StoreError
from gamed.store.store import Store

ALL = ""
"""Stands for every arena, including those that are added later."""


class ArenaPauses:
    """Only a daemon has one, so a pause never holds a command that plays in the same folder."""

    def __init__(self, arenas: Mapping[str, Arena], store: Store) -> None:
        self._arenas, self._store = arenas, store
        self._names: frozenset[str] = frozenset()

    def __contains__(self, arena: str) -> bool:
        return arena in self._names or ALL in self._names

    def load(self) -> None:
        self._names = self._store.read_at_start(pauses.load)

    def apply(self) -> None:
        for name, arena in self._arenas.items():
            arena.paused = name in self
            arena.schedule_matches()

    def set(self, name: str, paused: bool) -> None:
        """Pause or resume an arena, or `ALL`, at once. Follow it with `save`."""
        if paused:
            self._names |= {name}
        elif name == ALL:
            self._names = frozenset()
        else:
            if ALL in self._names:
                self._names |= frozenset(self._arenas)
            self._names -= {ALL, name}
        self.apply()

    async def save(self) -> None:
        """Raises `StoreError` if the store can't be written now, and then goes on trying."""
        try:
            await self._store.write(self._write)
        except StoreError:
            Deferred.fromCoroutine(self._store.insist(self._write))
            raise

    def _write(self, db: Connection) -> None:
        pauses.save(db, self._names)
