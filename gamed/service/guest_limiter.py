"""Limits on the matches that guests may start.

Anyone can connect as a guest, and each match takes space on the disk and may keep house bots
computing. So guests wait while the disk is nearly full, and each address has a limit on how fast it
starts matches and on how many matches of house bots it has running. Accounts are not limited.
"""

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

# Two house bots play on after a guest has left, so no limit on connections bounds such matches.
MOST_HOUSE_MATCHES = 100

_CHECK_DISK_EVERY = 1.0
_ADDRESSES_KEPT = 10_000


class GuestLimiter(Listener):
    """Tells the scheduler when a guest must wait, and listens to count each address's matches."""

    def __init__(self, timekeeper: Timekeeper, limiter: ConnectionLimiter, folder: Path) -> None:
        self._timekeeper = timekeeper
        self._limiter = limiter
        self._folder = folder
        # The limit is part of each key, so that a reload which changes it takes effect at once.
        self._match_rates: LRUCache[tuple[str, int], TokenBucket] = LRUCache(_ADDRESSES_KEPT)
        self._house_match_addresses: dict[Match, str] = {}
        """The live matches of two or more house bots, each with the address of its guest."""
        self._house_match_counts: Counter[str] = Counter()
        self._disk_checked_at = -math.inf
        self._disk_was_full = False

    def obstacle(self, player: Player) -> Obstacle | None:
        """Say why this player may not start a match now, or return None if it may."""
        if player.kind is not Kind.GUEST:
            return None
        if self._disk_is_nearly_full():
            why = "Guests' matches are stopped: the disk is nearly full (limits.free_space)."
            return Obstacle(why, retry_after=2.0)
        if not player.address:  # It is on the daemon's own host.
            return None
        if wait := self._match_rate(player.address).wait():
            why = "Guests at your address have played too many matches (limits.guest_matches)."
            return Obstacle(why, retry_after=max(wait, 0.1))
        if self._house_match_counts[player.address] >= MOST_HOUSE_MATCHES:
            why = f"Your address has {MOST_HOUSE_MATCHES} matches of house bots still under way."
            return Obstacle(why, retry_after=2.0)
        return None

    def match_started(self, match: Match) -> None:
        addresses = [
            player.address
            for player in match.players
            if player.kind is Kind.GUEST and player.address
        ]
        if match.options.stored:
            for address in addresses:
                self._match_rate(address).owe()
        self._charge_house_bots(match, addresses[0] if addresses else None)

    def match_ended(self, match: Match) -> None:
        if address := self._house_match_addresses.pop(match, None):
            self._house_match_counts[address] -= 1
            if not self._house_match_counts[address]:
                del self._house_match_counts[address]

    def _charge_house_bots(self, match: Match, address: str | None) -> None:
        """Make the match's house bots compute on this address's share of the CPU."""
        bots = [player for player in match.players if isinstance(player, HouseBot)]
        reactor = self._timekeeper.reactor
        for bot in bots:
            bot.budget = self._limiter.cpu_budget(address, reactor) if address else None
        if address and len(bots) > 1:
            self._house_match_addresses[match] = address
            self._house_match_counts[address] += 1

    def _match_rate(self, address: str) -> TokenBucket:
        per_minute = self._limiter.limits.guest_matches
        unused = TokenBucket(per_minute, 60, self._timekeeper.now)
        return self._match_rates.setdefault((address, per_minute), unused)

    def _disk_is_nearly_full(self) -> bool:
        now = self._timekeeper.now()
        if now - self._disk_checked_at < _CHECK_DISK_EVERY:
            return self._disk_was_full
        self._disk_checked_at = now
        try:
            disk = shutil.disk_usage(self._folder)
        except OSError:
            return self._disk_was_full  # It is for the store to report a folder that has gone.
        is_full = disk.free < self._limiter.limits.least_free_space(disk.total)
        if is_full and not self._disk_was_full:
            log.warn("free space is below limits.free_space, so guests' matches are stopped")
        self._disk_was_full = is_full
        return is_full
