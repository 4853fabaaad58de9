"""The state of a lobby game once it has started: live, just ended, or long since stored."""

from itertools import islice
from typing import Any

from cachetools import LRUCache

from gamed import games
from gamed.core.game import Game
from gamed.core.match import Match
from gamed.core.record import Record
from gamed.core.replay import replay
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.steps import Steps
from gamed.net.webhooks.calls import Calls, calls_of
from gamed.web.call import HttpError
from gamed.web.reel_cache import Reels

_CACHE_BYTES = 8 * 1024 * 1024


class GameStates(Listener):
    def __init__(self, scheduler: Scheduler, reels: Reels) -> None:
        self._scheduler, self._reels = scheduler, reels
        self._final: LRUCache[str, bytes] = LRUCache(_CACHE_BYTES, getsizeof=len)
        scheduler.listeners.append(self)

    def match_ended(self, match: Match) -> None:
        if calls := calls_of(match.game):
            self._final[match.id] = calls.state(match.record, match.rules)

    async def get(self, match_id: str, caller: str | None) -> bytes | None:
        """The state as JSON, or None if no game of webhook bots has had this id."""
        if match := self._scheduler.matches.get(match_id):
            return await self._live(match)
        return self._final.get(match_id) or await self._stored(match_id, caller)

    async def _live(self, match: Match) -> bytes | None:
        if not (calls := calls_of(match.game)):
            return None
        record, rules = match.public_record(), match.rules
        if record.turns < match.turn:  # The last position would give the result away.
            rules = await self._scheduler.run_in_background(
                _position(match.game, record, record.turns)
            )
        return calls.state(record, rules)

    async def _stored(self, match_id: str, caller: str | None) -> bytes | None:
        reel = await self._reels.find(match_id, caller, fresh=True)
        if not reel or (record := reel.record).game not in games.names():
            return None
        game = games.load(record.game)
        if not game.calls:
            return None
        gone = HttpError(410, f"this game's moves aren't kept; see /api/matches/{record.id}")
        if record.pruned:
            raise gone
        try:
            return await self._reels.make(reel, self._replayed(game, game.calls, record), caller)
        except ValueError:  # A daemon that was killed leaves only the beginning of a record.
            raise gone from None

    def _replayed(self, game: Game, calls: Calls, record: Record) -> Steps[bytes]:
        if record.id not in self._final:  # Another viewer may just have had it replayed.
            rules = yield from _position(game, record, len(record.log.ends))
            self._final[record.id] = calls.state(record, rules)
        return self._final[record.id]


def _position(game: Game, record: Record, turns: int) -> Steps[Any]:
    """Replay a little at a time, so that a long match holds up no other."""
    positions = replay(game, record)
    _, rules = next(positions)
    for _ in islice(positions, turns):
        yield
    return rules
