"""Players gathering for a match: in the public queue, at a private table or in a lobby."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from twisted.internet.interfaces import IDelayedCall

from gamed.core.house import house_bots
from gamed.core.match import Match
from gamed.core.player import Player
from gamed.core.terms import Terms
from gamed.core.timekeeper import EPSILON, Alarm, cancel

if TYPE_CHECKING:
    from gamed.core.arena import Arena

# Players who have just met wait this much longer for someone else to come free.
_REMATCH_WAIT = 2.0
# The one who has waited longest chooses among the next so many tables' worth of players.
_CHOICE = 4
_STARTS_IN_A_ROW = 20


class Table:
    """Starts a match `delay` after enough players are there, and again for those left over.

    With an infinite delay it starts only on `start()`.
    """

    def __init__(
        self,
        arena: Arena,
        terms: Terms,
        *,
        delay: float | None = None,
        house_after: float | None = None,
    ) -> None:
        self.arena = arena
        self._own_delay, self._own_house_after = delay, house_after
        self.waiting: dict[Player, float] = {}
        """Since when each has waited, the longest first."""
        self.match_id = arena.game.new_id()
        """The id that the next match will have."""
        self.started: Callable[[Match], None] | None = None
        self._enough_since = math.inf
        self._keeper = arena.scheduler.keeper
        self._alarm = Alarm(self._keeper, self._ring)
        self._kept_back: dict[Player, IDelayedCall | None] = {}
        self.configure(terms)

    def configure(self, terms: Terms) -> None:
        settings, delay, house_after = terms.settings, self._own_delay, self._own_house_after
        self.terms = terms
        self.delay = settings.start_delay if delay is None else delay
        self.house_after = settings.house_after if house_after is None else house_after
        if self.waiting:
            self.review()

    @property
    def name(self) -> str | None:
        return self.terms.table

    @property
    def empty(self) -> bool:
        return not (self.waiting or self._kept_back)

    def players(self) -> list[Player]:
        return [*self.waiting, *self._kept_back]

    @property
    def by_hand(self) -> bool:
        return self.delay == math.inf

    @property
    def full(self) -> bool:
        return len(self.waiting) >= self.terms.settings.seats()[1]

    def add(self, player: Player) -> None:
        if player.table is not self:
            if player.table:
                player.table.remove(player)
            player.table = self
            self.admit(player)

    def admit(self, player: Player) -> None:
        """Let a player who is here wait for a seat, unless the arena keeps it back for now."""
        obstacle = None if self.by_hand or not self.terms.stored else self.arena.obstacle(player)
        if not obstacle:
            cancel(self._kept_back.pop(player, None))
            self.waiting.setdefault(player, self._keeper.now())
        else:
            why, seconds = obstacle
            if player not in self._kept_back:
                player.waits(why)
            cancel(self._kept_back.pop(player, None))
            later = self._keeper.reactor.callLater
            self._kept_back[player] = (
                later(seconds, self.admit, player) if seconds < math.inf else None
            )
        self.review()

    def remove(self, player: Player) -> None:
        self.waiting.pop(player, None)
        cancel(self._kept_back.pop(player, None))
        player.table = None
        self.review()

    def add_house(self) -> Player:
        (bot,) = house_bots(1, (player.name for player in self.waiting))
        self.add(bot)
        return bot

    def start(self, players: list[Player] | None = None) -> Match:
        """Start a match now, by default for everyone here, however few."""
        players = players or list(self.waiting)
        match_id, self.match_id = self.match_id, self.arena.game.new_id()
        for player in players:
            self.remove(player)
        return self.arena.scheduler.start(self.arena, players, self.terms, match_id, self.started)

    def review(self) -> None:
        """Work out when the next match is due."""
        self.arena.track(self)
        if len(self.waiting) < self.terms.settings.seats()[0]:
            self._enough_since = math.inf
        elif self._enough_since == math.inf:
            self._enough_since = self._keeper.now()
        if not self.waiting:
            self._alarm.cancel()
        elif not self.arena.held:
            self._alarm.set(self._due())

    def _due(self) -> float:
        if self._enough_since < math.inf:
            return self._enough_since + self.delay
        if self.house_after is None or not self.arena.game.think or self.by_hand:
            return math.inf
        return next(iter(self.waiting.values())) + self.house_after

    def _ring(self) -> None:
        fewest, most = self.terms.settings.seats()
        now = self._keeper.now() + EPSILON
        for _ in range(_STARTS_IN_A_ROW):
            if not self.waiting or self.arena.held or self._due() > now:
                break
            bots = [self.add_house() for _ in range(fewest - len(self.waiting))]
            players = list(islice(self.waiting, most * _CHOICE))
            if self is self.arena.queue and not bots:
                players = self.arena.forms.pick(players, most)
                patience = self.waiting[players[0]] + self.delay + _REMATCH_WAIT
                if now < patience and self.arena.rivals_coming(players):
                    self._alarm.cancel()
                    self._alarm.set(patience)
                    return
            self.start(players[:most])
        self.review()
