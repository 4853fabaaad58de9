"""Keeps the exhibitions whose pages were opened, so that a link to one outlasts a restart.

They are files in the data folder, and not in the store, since they count for nothing and the
oldest are deleted. Losing one costs only a link, so a failure to write is logged and passed over.
"""

import hashlib
import zlib
from pathlib import Path

import msgspec
from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.match import Match
from gamed.core.record import Origin, Record, Status
from gamed.core.scheduler import Listener
from gamed.util.files import replacing

log = Logger()

MOST_KEPT = 200
_LARGEST_FILE = 2**19


class KeptExhibitions(Listener):
    """Writes an exhibition when its page is first opened, and again when it ends."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened_while_live: set[str] = set()
        self._lock = DeferredLock()
        """Reads wait for earlier writes, so that nobody gets an older copy than they have seen."""

    def page_opened(self, record: Record) -> None:
        if record.origin is not Origin.EXHIBITION or record.id in self._opened_while_live:
            return
        if record.status is Status.LIVE:
            self._opened_while_live.add(record.id)
            # This copy is the one that stays if the daemon is killed before the match ends.
            record = msgspec.structs.replace(
                record, status=Status.ABORTED, detail="the daemon stopped"
            )
        self._keep(record, replaces=False)

    def match_ended(self, match: Match) -> None:
        if match.id in self._opened_while_live:
            self._opened_while_live.remove(match.id)
            self._keep(match.record, replaces=True)

    async def find(self, match_id: str) -> Record | None:
        async with self._lock:
            record: Record | None = await deferToThread(self._read, match_id)
        return record

    def _keep(self, record: Record, *, replaces: bool) -> None:
        encoded = msgspec.json.encode(record)  # A live record changes, so a thread can't do this.

        async def write_in_turn() -> None:
            async with self._lock:
                try:
                    await deferToThread(self._write, record.id, encoded, replaces)
                except OSError as error:
                    log.warn("exhibition {match} wasn't kept: {why}", match=record.id, why=error)

        Deferred.fromCoroutine(write_in_turn())

    def _path(self, match_id: str) -> Path:
        """The id may come from a stranger, so it is never part of a path."""
        return self._folder / hashlib.sha256(match_id.encode()).hexdigest()[:32]

    def _write(self, match_id: str, encoded: bytes, replaces: bool) -> None:
        path = self._path(match_id)
        if path.exists() and not replaces:
            path.touch()  # It is now the last to be deleted.
            return
        data = zlib.compress(encoded)
        if len(data) > _LARGEST_FILE:
            return
        self._folder.mkdir(exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(data)
        others = [other for other in self._folder.iterdir() if other != path]
        others.sort(key=lambda other: other.stat().st_mtime_ns, reverse=True)
        for old in others[MOST_KEPT - 1 :]:
            old.unlink()

    def _read(self, match_id: str) -> Record | None:
        try:
            encoded = zlib.decompress(self._path(match_id).read_bytes())
            return msgspec.json.decode(encoded, type=Record)
        except (OSError, zlib.error, msgspec.DecodeError):
            return None
