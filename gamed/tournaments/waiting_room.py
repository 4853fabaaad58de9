"""Where a tournament's accounts wait between their matches, out of the public queue."""

import math
from collections.abc import Callable, Collection

from gamed.core.arena import Arena
from gamed.core.match_options import MatchOptions
from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Kind
from gamed.core.table import Table
from gamed.tournaments.attendance import ABSENT


class WaitingRoom(Table):
    arena: Arena

    def __init__(
        self,
        arena: Arena,
        tournament: str,
        names: Collection[str],
        patience: float,
        arrived: Callable[[str], None],
    ) -> None:
        super().__init__(
            arena, MatchOptions(settings=arena.settings, table_name=tournament), delay=math.inf
        )
        self._names, self._patience, self._arrived = names, patience, arrived
        self._missed_since: dict[str, float] = {}
        arena.waiting_rooms |= dict.fromkeys(names, self)
        for player in arena.queue.players():
            if player.kind is Kind.ACCOUNT and player.name in names:
                self.add(player)

    def admit(self, player: Player) -> None:
        super().admit(player)
        self._missed_since.pop(player.name, None)
        self._arrived(player.name)

    def absent(self) -> list[str]:
        return sorted(name for name in self._names if name not in self.arena.players)

    def call(self, name: str, due: bool) -> Player | None:
        """The account's player, or one that forfeits for it. None while it is worth a wait.

        It is `due` once there is nothing else to play.
        """
        player = self.arena.players.get(name)
        if due:
            self._summon(name, player)
        if player and player.table is self:
            return player
        if player and player.seat:
            self._missed_since.pop(name, None)
        elif due:
            now = self._timekeeper.now()
            if now - self._missed_since.setdefault(name, now) > self._patience:
                return AbsentPlayer(name, ABSENT, Kind.ACCOUNT)
        return None

    def forgive(self) -> None:
        """No match can start, so nobody is late."""
        self._missed_since.clear()

    def close(self) -> None:
        for name in self._names:
            self.arena.waiting_rooms.pop(name, None)
            self.arena.late_accounts.discard(name)
        for player in self.players():
            self.arena.queue.add(player)

    def _summon(self, name: str, player: Player | None) -> None:
        if player and player.table is not self:
            self.arena.late_accounts.add(name)
            if player.table:
                self.add(player)
            elif player.seat and player.seat.match.options.practice:  # It has no clock to end it.
                player.seat.match.abort("the player's match in a tournament is due")
