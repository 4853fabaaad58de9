"""A lobby game until it starts: a table that bots are added to by their URLs."""

import math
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
from gamed.net.webhooks.calls import new_player_id
from gamed.net.webhooks.guard import Guard
from gamed.net.webhooks.player import enlist
from gamed.net.webhooks.url import BotUrl, parse_url
from gamed.util.text import NAME_LENGTH, unique_name
from gamed.web.call import HttpError

EXPIRY = 3600.0

coolname.replace_random(SystemRandom())


def new_id() -> str:
    """Six words, of about 56 bits, that /join takes as a table's name."""
    while len(words := f"{coolname.generate_slug(3)}-{coolname.generate_slug(3)}") > NAME_LENGTH:
        pass
    return words


class Gathering:
    def __init__(self, arena: Arena, settings: Settings, closed: Callable[[], None]) -> None:
        """`closed` is called when it starts or expires."""
        self.id = new_id()
        self.arena = arena
        self.table = Table(
            arena, MatchOptions(settings=settings, table_name=self.id), delay=math.inf
        )
        self.table.match_id = self.id
        arena.tables[self.id] = self.table
        self._closed = closed
        self._open = True
        self._bots: dict[BotUrl, Player] = {}
        self._greeting: dict[BotUrl, DeferredLock] = {}
        self._expiry = Deadline(arena.scheduler.timekeeper, EXPIRY, self._expire)

    async def add_bot(
        self, url: str, guard: Guard, caller: str | None, name: str | None, account: str | None
    ) -> Player:
        """The player at this URL, who is greeted only once however often it is added."""
        key = parse_url(url)
        if key not in self._greeting and not self._seated(key):
            self._check_room(len(self._greeting))
        turn = self._greeting.setdefault(key, DeferredLock())
        try:
            async with turn:
                if player := self._seated(key):
                    return player
                self._check_admission(account)
                player = await enlist(
                    url, self.table, guard, caller=caller, name=name, account=account
                )
                self._check_admission(account)
                if account:
                    self.arena.claim_name(player, account)
                self.table.add(player)
                self._bots[key] = player
                return player
        finally:
            if not turn.locked:
                self._greeting.pop(key, None)

    def add_house(self) -> Player:
        if not self.arena.game.think:
            raise HttpError(409, f"{self.arena.game.title} has no house bot")
        self._check_room(len(self._greeting))
        bot = self.table.add_house()
        bot.entry = {"id": new_player_id()}
        return bot

    def start(self, caller: str | None) -> Match:
        arena, players = self.arena, list(self.table.waiting)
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
                raise HttpError(429, f"{player.name} can't start yet: {obstacle[0]}")
        self._part_names(players)
        self._close()
        return self.table.start()

    def _seated(self, key: BotUrl) -> Player | None:
        player = self._bots.get(key)
        return player if player and player.table is self.table else None

    def _check_room(self, promised: int = 0) -> None:
        most = self.table.options.settings.seats()[1]
        if len(self.table.waiting) + promised >= most:
            raise HttpError(409, f"the game is full: it takes {most} players")

    def _check_admission(self, account: str | None) -> None:
        if not self._open:
            raise HttpError(409, "the game started or expired before the bot had answered")
        self._check_room()
        holder = self.arena.players.get(account) if account else None
        if holder and holder.seat:
            raise HttpError(409, f"{account} is in a match in this arena; add it when that ends")

    def _part_names(self, players: list[Player]) -> None:
        """A guest bot holds no name in the arena, so the line port may have given its away."""
        holders = [player for player in players if self.arena.players.get(player.name) is player]
        names = {player.name for player in holders}
        for player in players:
            if player not in holders:
                if player.name in names:
                    player.name = unique_name(
                        player.name, lambda wish: wish in names or self.arena.is_name_taken(wish)
                    )
                names.add(player.name)

    def _expire(self) -> None:
        self._close()
        for player in self.table.players():
            player.dismiss(f"The game was not started within {show_duration(EXPIRY)}.")

    def _close(self) -> None:
        self._open = False
        self._expiry.cancel()
        self.arena.tables.pop(self.id, None)
        self._closed()
