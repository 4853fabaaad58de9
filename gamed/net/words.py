"""The words that work on every game's port, such as /help. They are no part of any game."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from gamed.core.record import Fault, Kind, Reason
from gamed.core.text import clean_name

if TYPE_CHECKING:
    from gamed.net.player import LinePlayer

# `gamed connect` stops when it is told one of these.
ACCOUNTS_ONLY = "this arena is for accounts only"
WRONG_TOKEN = "That token belongs to no account."
REPLACED = "This connection was replaced by a newer login to the same account."
REVOKED = "This account's token is no longer valid."


def obey(player: LinePlayer, line: str) -> bool:
    """Act on the line, if it is one of the words."""
    word, *rest = line.split(None, 1)
    act = _WORDS.get(word.lower())
    if act:
        act(player, "".join(rest))
    return bool(act)


def _help(player: LinePlayer, _: str) -> None:
    lines = [line for line in _HELP if player.arena.game.think or "/practice" not in line]
    player.comment("\n".join([player.HELP.strip(), "", *lines]))


def _verbose(player: LinePlayer, what: str) -> None:
    if what.lower() == "results":
        player.hears_results = True
        return
    player.verbose = True
    player.comment("From now on the board is drawn, and what happens is explained.")
    if player.seat and player.seat.match.playing:
        player.show_board(player.seat.match)


def _practice(player: LinePlayer, what: str) -> None:
    arena, player.verbose = player.arena, True
    if not arena.game.think:
        player.comment(f"{arena.game.title} has no moves to practise. See /help.")
        return
    player.patient, player.one_match = True, what.lower() == "only" and not player.seat
    player.end_handshake()
    player.comment("Your next match is against the house bot, with no clock and no rating.")
    player.go_next(arena.practice)
    player.chose_table()


def _join(player: LinePlayer, wish: str) -> None:
    arena, name = player.arena, clean_name(wish)
    if not name:
        player.comment("Say which table: /join NAME")
    elif (table := arena.tables.get(name)) and table.by_hand and table.full:
        player.comment(f"The table {name} is full.")
    else:
        player.go_next(lambda: arena.private(name))
        player.chose_table()


def _auth(player: LinePlayer, token: str) -> None:
    if player.name or player.token:
        player.comment("It is too late for /auth: send it once, before you are named.")
    elif player.arena.scheduler.accounts.owner(token):
        player.token, player.kind = token, Kind.ACCOUNT
    else:
        player.comment(WRONG_TOKEN)
        player.close()


def _quit(player: LinePlayer, _: str) -> None:
    player.close(Fault(Reason.FORFEIT, "it left with /quit", "/quit"))


_WORDS: dict[str, Callable[[LinePlayer, str], None]] = {
    "/help": _help,
    "/verbose": _verbose,
    "/practice": _practice,
    "/join": _join,
    "/auth": _auth,
    "/quit": _quit,
}
_HELP = (
    "/help        show this",
    "/verbose     draw the board, and explain rejections, clocks and the result",
    "/practice    play the house bot next, with no clock and no rating",
    "/join NAME   play next at the private table of that name",
    "/auth TOKEN  play under your account's name; send it before you are named",
    "/quit        leave",
)
