"""A game with settings, its public queue, its private tables and the names in use."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING, Any

from gamed.core.game import Game
from gamed.core.match import Match
from gamed.core.pairing import Forms
from gamed.core.player import Player
from gamed.core.record import Kind, Origin
from gamed.core.settings import Settings
from gamed.core.table import Table
from gamed.core.terms import Terms
from gamed.core.text import unique_name

if TYPE_CHECKING:
    from gamed.core.scheduler import Listener, Scheduler


class Arena:
    def __init__(self, scheduler: Scheduler, name: str, game: Game, settings: Settings) -> None:
        self.scheduler = scheduler
        self.name = name
        self.game = game
        self.settings: Any = settings
        self.players: dict[str, Player] = {}
        """Everyone who holds a name here, spectators too."""
        self.matches: dict[str, Match] = {}
        self.tables: dict[str, Table] = {}
        """The private tables that can be joined by name."""
        self.listeners: list[Listener] = []
        """These hear of this arena's matches only."""
        self.diverted: dict[str, Table] = {}
        """Where accounts that are in a tournament wait, in place of the queue."""
        self.summoned: set[str] = set()
        """Those of them that have kept it waiting, and may no longer go anywhere else."""
        self.reserved: Container[str] = ()
        """The names of the arena's own residents."""
        self.forms = Forms()
        self.startup_time: float | None = None
        """In place of the scheduler's."""
        self.paused = False
        self.closed: str | None = None
        """Why no match will start here again."""
        self._successors: dict[str, Player] = {}
        self._evicted: dict[Player, str] = {}
        self._gathering: set[Table] = set()
        self.queue = Table(self, self._public(settings))

    @property
    def held(self) -> bool:
        """No match may start now."""
        return self.paused or bool(self.closed or self.scheduler.holds)

    def claim(self, player: Player, name: str) -> None:
        """Give a guest this clean name or the nearest that is free, and an account its own.

        An account's new login replaces its old one, once that is out of its match.
        """
        resident = player.kind is Kind.HOUSE and name in self.reserved
        if player.kind is not Kind.ACCOUNT and not resident:
            name = unique_name(name, self.taken)
        player.name = name
        if waiting := self._successors.pop(name, None):
            waiting.replaced()
        holder = self.players.get(name)
        if holder and holder.seat:
            self._successors[name] = player
        else:
            self.players[name] = player
            if holder:
                holder.replaced()
        self.scheduler.tell(self, lambda listener: listener.player_named(self, player))

    def taken(self, name: str) -> bool:
        accounts = self.scheduler.accounts
        return name in self.players or name in self.reserved or accounts.reserves(name)

    def release(self, player: Player) -> None:
        name = player.name
        self._evicted.pop(player, None)
        if self._successors.get(name) is player:
            del self._successors[name]
        elif self.players.get(name) is player:
            del self.players[name]
            if successor := self._successors.pop(name, None):
                self.players[name] = successor
                if successor.table:
                    successor.table.admit(successor)

    def everyone(self) -> list[Player]:
        """All who are named here, seated here or waiting here."""
        seated = (seat.player for match in self.matches.values() for seat in match.seats)
        waiting = (player for table in self._gathering for player in table.players())
        named = (*self.players.values(), *self._successors.values())
        return [player for player in dict.fromkeys((*named, *seated, *waiting)) if player.name]

    def obstacle(self, player: Player) -> tuple[str, float] | None:
        """Why this player can't be seated yet, and how soon to ask again."""
        if self._successors.get(player.name) is player:
            return "Waiting for this account's other connection to end its match.", math.inf
        return self.scheduler.admission(player)

    def unseated(self, player: Player) -> None:
        """The player's match is over, and it has been told."""
        if player.name in self._successors and self.players.get(player.name) is player:
            player.replaced()
        elif why := self._evicted.pop(player, self.closed):
            player.dismiss(why)

    def evict(self, player: Player, why: str) -> None:
        """Send a player away now, or when its match ends."""
        if player.seat:
            self._evicted[player] = why
        else:
            player.dismiss(why)

    def configure(self, settings: Settings) -> None:
        """New matches get these settings."""
        self.settings = settings
        self.queue.configure(self._public(settings))
        for player in () if settings.guests else self.everyone():
            if player.kind is Kind.GUEST and (player.seat or player.table):
                self.evict(player, "This arena is now for accounts only.")

    def _public(self, settings: Settings) -> Terms:
        return Terms(settings=settings, origin=Origin.QUEUE, rated=self.game.rated)

    def close(self, why: str) -> None:
        """Send everyone away: now, or when their match ends. Spectators see the last one out."""
        self.closed = why
        for player in self.everyone():
            if not player.seat and (player.table or not self.matches):
                player.dismiss(why)
        if not self.matches:
            self.scheduler.tell(self, lambda listener: listener.arena_emptied(why))

    def private(self, name: str, settings: Settings | None = None) -> Table:
        """The table of this name, or a new one, which is listed for as long as someone waits."""
        return self.tables.get(name) or Table(
            self, Terms(settings=settings or self.settings, table=name)
        )

    def table_for(self, player: Player, wish: Callable[[], Table] | None) -> Table:
        room = self.diverted.get(player.name) if player.kind is Kind.ACCOUNT else None
        if room and (not wish or player.name in self.summoned):
            return room
        return wish() if wish else self.queue

    def practice(self) -> Table:
        return Table(
            self, Terms(settings=self.settings, origin=Origin.PRACTICE), delay=0, house_after=0
        )

    def track(self, table: Table) -> None:
        if not table.empty:
            self._gathering.add(table)
        else:
            self._gathering.discard(table)
        # A table that starts only by hand is listed and unlisted by its owner.
        if table.name and not table.by_hand:
            if not table.empty:
                self.tables[table.name] = table
            else:
                self.tables.pop(table.name, None)

    def review(self) -> None:
        """Matches may be able to start again."""
        for table in list(self._gathering):
            table.review()

    def rivals_coming(self, players: Sequence[Player]) -> bool:
        """These players have just met, and others in the queue's matches will be free soon."""
        return self.forms.is_rematch(players) and any(
            match.terms.rated for match in self.matches.values()
        )
