"""A lock for each of any number of keys."""

from collections.abc import Hashable
from weakref import WeakValueDictionary

from twisted.internet.defer import DeferredLock


class KeyedLocks:
    """Makes each lock when it is asked for, and forgets it once nobody holds or awaits it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, DeferredLock] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> DeferredLock:
        return self._locks.setdefault(key, DeferredLock())
