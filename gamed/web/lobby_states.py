"""What `GET /game/<id>` answers once a lobby has become a match.

The answer is the match's state in its game's own format, which `Calls.state` makes from a record
and a position. A live match has its position at hand, and the last state of a recent one is cached.
For any other, the stored record is replayed.
"""

from itertools import islice

from cachetools import LRUCache

from gamed import games
from gamed.core.game import Game
from gamed.core.match import Match
from gamed.core.record import Record
from gamed.core.replay import replay
from gamed.core.rules import Rules
from gamed.core.scheduler import Listener, Scheduler
from gamed.core.steps import Steps
from gamed.net.webhooks.calls import Calls, calls_of
from gamed.web.replay_cache import ReplayCache
from gamed.web.response import HttpError

_CACHE_BYTES = 8 * 1024 * 1024


class LobbyStates(Listener):
    """Finds the state of any live or stored match of a game for webhook bots."""

    def __init__(self, scheduler: Scheduler, replays: ReplayCache) -> None:
        self._scheduler = scheduler
        self._replays = replays
        self._final_states: LRUCache[str, bytes] = LRUCache(_CACHE_BYTES, getsizeof=len)

    def match_ended(self, match: Match) -> None:
        if calls := calls_of(match.game):
            self._final_states[match.id] = calls.state(match.record, match.rules)

    async def get(self, match_id: str, caller: str | None) -> bytes | None:
        """The state as JSON, or None if no match of a game for webhook bots has this id."""
        if match := self._scheduler.matches.get(match_id):
            return await self._live_state(match)
        return self._final_states.get(match_id) or await self._stored_state(match_id, caller)

    async def _live_state(self, match: Match) -> bytes | None:
        calls = calls_of(match.game)
        if not calls:
            return None
        record = match.public_record()
        position = match.rules
        if record.turns < match.turn:
            # The match is over but not yet stored, and its last position would show the result.
            earlier = _position_after(match.game, record, record.turns)
            position = await self._scheduler.run_in_background(earlier)
        return calls.state(record, position)

    async def _stored_state(self, match_id: str, caller: str | None) -> bytes | None:
        found = await self._replays.find(match_id, caller, fresh=True)
        if not found or found.record.game not in games.names():
            return None
        record = found.record
        game = games.load(record.game)
        if not game.calls:
            return None
        no_moves = HttpError(410, f"this game's moves aren't kept; see /api/matches/{record.id}")
        if record.pruned:
            raise no_moves
        try:
            work = self._replay_final_state(game, game.calls, record)
            return await self._replays.run(found, work, caller)
        except ValueError:  # A daemon that was killed leaves only the beginning of a record.
            raise no_moves from None

    def _replay_final_state(self, game: Game, calls: Calls, record: Record) -> Steps[bytes]:
        if record.id not in self._final_states:  # Another viewer may just have had it replayed.
            position = yield from _position_after(game, record, len(record.log.ends))
            self._final_states[record.id] = calls.state(record, position)
        return self._final_states[record.id]


def _position_after(game: Game, record: Record, turns: int) -> Steps[Rules]:
    """Replay this many turns, one to a step, so that a long match doesn't delay the others."""
    positions = replay(game, record)
    _, position = next(positions)  # Each later turn changes this same object.
    for _ in islice(positions, turns):
        yield
    return position
