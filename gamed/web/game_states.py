"""The state of a lobby game once it has started: live, just ended, or long since stored."""

from collections.abc import Awaitable, Callable, Iterator
from itertools import islice
from typing import Any

from cachetools import LRUCache

from gamed import games
from gamed.core.game import Game
from gamed.core.match import Match
from gamed.core.record import Record
from gamed.core.replay import replay
from gamed.core.scheduler import Listener, Scheduler
from gamed.hosted import calls_of
from gamed.web.call import HttpError

FindRecord = Callable[[str], Awaitable[Record | None]]
"""Reads the stored record of a match, with its moves."""

_CACHE_BYTES = 8 * 1024 * 1024


class GameStates(Listener):
    def __init__(self, scheduler: Scheduler, find_record: FindRecord | None) -> None:
        self._scheduler = scheduler
        self._find_record = find_record
        self._final: LRUCache[str, bytes] = LRUCache(_CACHE_BYTES, getsizeof=len)
        scheduler.listeners.append(self)

    def match_ended(self, match: Match) -> None:
        if calls := calls_of(match.game):
            self._final[match.id] = calls.state(match.record, match.rules)

    async def get(self, match_id: str) -> bytes | None:
        """The state as JSON, or None if no game of webhook bots has had this id."""
        if match := self._scheduler.matches.get(match_id):
            return await self._live(match)
        return self._final.get(match_id) or await self._stored(match_id)

    async def _live(self, match: Match) -> bytes | None:
        if not (calls := calls_of(match.game)):
            return None
        record, rules = match.public_record(), match.rules
        if record.turns < match.turn:  # The last position would give the result away.
            rules = await self._position(match.game, record, record.turns)
        return calls.state(record, rules)

    async def _stored(self, match_id: str) -> bytes | None:
        record = await self._find_record(match_id) if self._find_record else None
        if not record or record.game not in games.names():
            return None
        game = games.load(record.game)
        if not game.calls:
            return None
        gone = HttpError(410, f"this game's moves aren't kept; see /api/matches/{record.id}")
        if record.pruned:
            raise gone
        try:
            rules = await self._position(game, record, len(record.log.ends))
        except ValueError:  # A daemon that was killed leaves only the beginning of a record.
            raise gone from None
        state = self._final[match_id] = game.calls.state(record, rules)
        return state

    async def _position(self, game: Game, record: Record, turns: int) -> Any:
        """Replay a little at a time, so that a long match holds up no other."""
        positions = replay(game, record)
        _, rules = next(positions)
        steps: Iterator[Any] = islice(positions, turns)
        await self._scheduler.background.coiterate(steps)
        return rules
