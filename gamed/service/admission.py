"""Keeping strangers from filling the disk, or keeping the house bots busy."""

import math
import shutil
from collections import Counter
from pathlib import Path

from cachetools import LRUCache
from twisted.logger import Logger

from gamed.core.house import HouseBot
from gamed.core.match import Match
from gamed.core.player import Player
from gamed.core.record import Kind
from gamed.core.scheduler import Listener, Obstacle
from gamed.core.timekeeper import Timekeeper
from gamed.net.limits import ConnectionLimiter, TokenBucket

log = Logger()

_LOOK_EVERY = 1.0
_USUAL_FLOOR = 256 * 1024 * 1024
_ADDRESSES_KEPT = 10_000
# Two house bots play on after a guest has left, so no limit on connections bounds such matches.
MOST_HOUSE_MATCHES = 100


class Admission(Listener):
    def __init__(self, timekeeper: Timekeeper, limiter: ConnectionLimiter, folder: Path) -> None:
        self._now, self._limiter, self._folder = timekeeper.now, limiter, folder
        self._reactor = timekeeper.reactor
        self._buckets: LRUCache[tuple[str, int], TokenBucket] = LRUCache(_ADDRESSES_KEPT)
        self._house_matches: dict[Match, str] = {}
        """The live matches of two or more house bots, each with the address of its guest."""
        self._house_matches_at: Counter[str] = Counter()
        self._looked = -math.inf
        self._low = False

    def obstacle(self, player: Player) -> Obstacle | None:
        if player.kind is not Kind.GUEST:
            return None
        if self._low_on_space():
            why = "Guests' matches are stopped: the disk is nearly full (limits.free_space)."
            return Obstacle(why, 2.0)
        if player.address and (wait := self._bucket(player.address).wait()):
            why = "Guests at your address have played too many matches (limits.guest_matches)."
            return Obstacle(why, max(wait, 0.1))
        if player.address and self._house_matches_at[player.address] >= MOST_HOUSE_MATCHES:
            why = f"Your address has {MOST_HOUSE_MATCHES} matches of house bots still under way."
            return Obstacle(why, 2.0)
        return None

    def match_started(self, match: Match) -> None:
        players = match.players
        addresses = [own.address for own in players if own.kind is Kind.GUEST and own.address]
        for address in addresses if match.options.stored else ():
            self._bucket(address).owe()
        bots = [player for player in players if isinstance(player, HouseBot)]
        payer = addresses[0] if addresses else None
        for bot in bots:
            bot.budget = self._limiter.cpu_budget(payer, self._reactor) if payer else None
        if payer and len(bots) > 1:
            self._house_matches[match] = payer
            self._house_matches_at[payer] += 1

    def match_ended(self, match: Match) -> None:
        if payer := self._house_matches.pop(match, None):
            self._house_matches_at -= Counter([payer])

    def _bucket(self, address: str) -> TokenBucket:
        most = self._limiter.limits.guest_matches
        return self._buckets.setdefault((address, most), TokenBucket(most, 60, self._now))

    def _low_on_space(self) -> bool:
        if self._now() - self._looked >= _LOOK_EVERY:
            self._looked = self._now()
            try:
                disk = shutil.disk_usage(self._folder)
            except OSError:
                return self._low  # The store reports a folder that has gone.
            floor: int | None = self._limiter.limits.free_space
            low = disk.free < (min(_USUAL_FLOOR, disk.total // 20) if floor is None else floor)
            if low and not self._low:
                log.warn("free space is below limits.free_space, so guests' matches are stopped")
            self._low = low
        return self._low
