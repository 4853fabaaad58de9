"""A lobby is a table that anyone can make over HTTP, add webhook bots to by URL, and start.

The API calls a lobby, and the match that it becomes, a "game", so the messages here do too. The
lobby, its table and its match all have the same id.
"""

import math
from collections import Counter
from collections.abc import Callable
from random import SystemRandom

import coolname
from twisted.internet.defer import DeferredLock

from gamed.core.arena import Arena
from gamed.core.deadlines import Deadline
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Kind
from gamed.core.settings import Settings, show_duration
from gamed.core.table import Table
from gamed.net.limits import ConnectionLimiter
from gamed.net.webhooks.calls import new_player_id
from gamed.net.webhooks.guard import Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import BotUrl, parse_url
from gamed.util.text import NAME_LENGTH, unique_name
from gamed.web.response import HttpError

EXPIRY = 3600.0
"""A lobby is closed if it isn't started within this many seconds."""

# Whoever knows a lobby's id controls it, so ids must be unpredictable.
coolname.replace_random(SystemRandom())


def new_id() -> str:
    """Six random words, worth about 56 bits, that are short enough to be a table's name."""
    while True:
        words = f"{coolname.generate_slug(3)}-{coolname.generate_slug(3)}"
        if len(words) <= NAME_LENGTH:
            return words


class Lobby:
    """Gathers the players of one match. It calls `on_closed` when it starts or expires."""

    def __init__(
        self, arena: Arena, settings: Settings, on_closed: Callable[["Lobby"], None]
    ) -> None:
        self.id = new_id()
        self.arena = arena
        options = MatchOptions(settings=settings, table_name=self.id)
        self.table = Table(arena, options, delay=math.inf)
        self.table.match_id = self.id
        arena.tables[self.id] = self.table
        self._on_closed = on_closed
        self._is_open = True
        self._bots: dict[BotUrl, Player] = {}
        self._adding: dict[BotUrl, DeferredLock] = {}
        """The bots that are being greeted. A seat is reserved for each."""
        self._expiry = Deadline(arena.scheduler.timekeeper, EXPIRY, self._expire)

    @property
    def most_players(self) -> int:
        _, most = self.table.options.settings.seats()
        return most

    async def add_bot(
        self,
        url: str,
        guard: Guard,
        caller: str | None,
        name: str | None,
        account: str | None,
        new_seat: bool = False,
    ) -> Player:
        """Greet the bot at this URL and add it.

        Unless it is to have a `new_seat`, adding a URL again returns the same player, and an
        account's second bot takes the place of its first.
        """
        bot_url = parse_url(url)
        if bot_url not in self._adding and (new_seat or not self._bot_at_table(bot_url)):
            self._check_room(reserved=len(self._adding))
        lock = self._adding.setdefault(bot_url, DeferredLock())
        try:
            async with lock:
                if not new_seat and (player := self._bot_at_table(bot_url)):
                    return player
                self._check_can_add(account, new_seat)
                player = await enlist(
                    url, self.table, guard, caller=caller, name=name, account=account
                )
                # Things may have changed while the bot was called.
                self._check_can_add(account, new_seat)
                if account:
                    self.arena.claim_name(player, account)
                self.table.add(player)
                self._bots[bot_url] = player
                return player
        finally:
            if not lock.locked:
                self._adding.pop(bot_url, None)

    def add_house_bot(self) -> Player:
        if not self.arena.game.think:
            raise HttpError(409, f"{self.arena.game.title} has no house bot")
        self._check_room(reserved=len(self._adding))
        bot = self.table.add_house()
        bot.entry = {"id": new_player_id()}
        return bot

    def remove_player(self, name: str) -> None:
        player = next((player for player in self.table.waiting if player.name == name), None)
        if not player:
            raise HttpError(404, "nobody of that name has a seat here")
        player.dismiss("It was removed from the game before the start.")
        if player.table is self.table:  # A connection leaves only once it has closed.
            self.table.remove(player)

    def start(self, caller: str | None) -> Match:
        arena = self.arena
        players = list(self.table.waiting)
        if arena.is_held:
            why = arena.closed or "; ".join(arena.scheduler.holds.values()) or "the arena is paused"
            raise HttpError(503, f"no match can start now: {why}")
        if not players:
            raise HttpError(409, f"the game has no player; PUT /game.addplayerurl/{self.id} first")
        # No limit counts the house's matches, so a stranger could fill the store with them.
        if caller and all(player.kind is Kind.HOUSE for player in players):
            raise HttpError(409, "the game has only house bots; add a bot of your own first")
        for player in players:
            if obstacle := arena.obstacle_for(player):
                raise HttpError(429, f"{player.name} can't start yet: {obstacle.why}")
        self._make_names_unique(players)
        self._close()
        return self.table.start()

    def _bot_at_table(self, url: BotUrl) -> Player | None:
        player = self._bots.get(url)
        return player if player and player.table is self.table else None

    def _check_room(self, reserved: int = 0) -> None:
        if len(self.table.waiting) + reserved >= self.most_players:
            raise HttpError(409, f"the game is full: it takes {self.most_players} players")

    def _check_can_add(self, account: str | None, new_seat: bool) -> None:
        if not self._is_open:
            raise HttpError(409, "the game started or expired before the bot had answered")
        self._check_room()
        logged_in = self.arena.players.get(account) if account else None
        if logged_in and logged_in.seat:
            raise HttpError(409, f"{account} is in a match in this arena; add it when that ends")
        if new_seat and logged_in and logged_in.table is self.table:
            raise HttpError(409, f"{account} has a seat already, and an account can have only one")

    def _make_names_unique(self, players: list[Player]) -> None:
        """Rename any bot that has the name of another player at the table.

        A guest webhook bot doesn't claim its name in the arena. So a player who came later by the
        line port may have been given the same name, and that player keeps it.
        """
        claimants = [player for player in players if self.arena.players.get(player.name) is player]
        names = {player.name for player in claimants}

        def is_taken(name: str) -> bool:
            return name in names or self.arena.is_name_taken(name)

        for player in players:
            if player not in claimants:
                if player.name in names:
                    player.name = unique_name(player.name, is_taken)
                names.add(player.name)

    def _expire(self) -> None:
        self._close()
        for player in self.table.players():
            player.dismiss(f"The game was not started within {show_duration(EXPIRY)}.")

    def _close(self) -> None:
        self._is_open = False
        self._expiry.cancel()
        self.arena.tables.pop(self.id, None)
        self._on_closed(self)


class OpenLobbies:
    """The lobbies that have not started yet, and the limits on how many there may be."""

    def __init__(self, limiter: ConnectionLimiter) -> None:
        self._limiter = limiter
        self._by_id: dict[str, Lobby] = {}
        self._count_by_caller: Counter[str | None] = Counter()

    def get(self, lobby_id: str) -> Lobby | None:
        return self._by_id.get(lobby_id)

    def create(self, arena: Arena, settings: Settings, caller: str | None) -> Lobby:
        limits = self._limiter.limits
        count = self._count_by_caller[caller]
        if caller and count >= limits.lobbies_per_address:
            raise HttpError(
                429,
                f"your address has {count} games that aren't started "
                "(limits.lobbies_per_address); use one of those",
            )
        if len(self._by_id) >= limits.open_lobbies:
            raise HttpError(
                429, "too many games are waiting to start (limits.open_lobbies); try again later"
            )
        lobby = Lobby(arena, settings, on_closed=lambda closed: self._remove(closed, caller))
        self._by_id[lobby.id] = lobby
        self._count_by_caller[caller] += 1
        return lobby

    def _remove(self, lobby: Lobby, caller: str | None) -> None:
        del self._by_id[lobby.id]
        self._count_by_caller[caller] -= 1
        if not self._count_by_caller[caller]:
            del self._count_by_caller[caller]
