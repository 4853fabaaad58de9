"""Where a tournament's accounts wait between their matches, out of the public queue."""

import math
from collections.abc import Callable, Collection

from gamed.core.arena import Arena
from gamed.core.match_options import MatchOptions
from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Kind
from gamed.core.table import Table
from gamed.tournaments.attendance import DID_NOT_COME


class WaitingRoom(Table):
    """A table that starts no match itself. The runner takes each account from it when needed.

    An account forfeits once it has been due for `longest_wait` seconds and is still not here.
    """

    arena: Arena

    def __init__(
        self,
        arena: Arena,
        tournament: str,
        accounts: Collection[str],
        longest_wait: float,
        on_arrival: Callable[[str], None],
    ) -> None:
        options = MatchOptions(settings=arena.settings, table_name=tournament)
        super().__init__(arena, options, delay=math.inf)
        self._accounts, self._longest_wait, self._on_arrival = accounts, longest_wait, on_arrival
        self._late_since: dict[str, float] = {}
        arena.waiting_rooms |= dict.fromkeys(accounts, self)
        for player in arena.queue.players():
            if player.kind is Kind.ACCOUNT and player.name in accounts:
                self.add(player)

    def admit(self, player: Player) -> None:
        super().admit(player)
        self._late_since.pop(player.name, None)
        self._on_arrival(player.name)

    def unconnected(self) -> list[str]:
        return sorted(name for name in self._accounts if name not in self.arena.players)

    def player_for(self, account: str, due: bool) -> Player | None:
        """The account's player, or one that forfeits for it, or None while it is worth waiting.

        An account is `due` once the tournament has nothing else to play.
        """
        player = self.arena.players.get(account)
        if due and player and player.table is not self:
            self._fetch(player)
        if player and player.table is self:
            return player
        if player and player.seat and not player.seat.match.options.practice:
            # It isn't late while it is playing another match.
            self._late_since.pop(account, None)
        elif due:
            now = self._timekeeper.now()
            lateness = now - self._late_since.setdefault(account, now)
            if player and player.seat and lateness > self._longest_wait / 2:
                # Its program may have hung. Closing has `gamed connect` start another in time.
                player.seat.match.abort("the player's match in a tournament is due")
            if lateness > self._longest_wait:
                return AbsentPlayer(account, DID_NOT_COME, Kind.ACCOUNT)
        return None

    def reset_lateness(self) -> None:
        """Call this while no match can start, because nobody can be late then."""
        self._late_since.clear()

    def close(self) -> None:
        """Send everyone back to the public queue."""
        for name in self._accounts:
            self.arena.waiting_rooms.pop(name, None)
            self.arena.late_accounts.discard(name)
        for player in self.players():
            self.arena.queue.add(player)

    def _fetch(self, player: Player) -> None:
        """Bring a late account here from another table, or as soon as its match ends."""
        self.arena.late_accounts.add(player.name)
        if player.table:
            self.add(player)
        elif player.seat and player.seat.match.options.practice:  # No clock would ever end that.
            player.call_from_practice()
