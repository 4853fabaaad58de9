"""The commands that work on every game's port, such as /help. They are no part of any game."""

from typing import NamedTuple

# `gamed connect` stops reconnecting when it is sent one of these.
ACCOUNTS_ONLY = "this arena is for accounts only"
WRONG_TOKEN = "That token belongs to no account."
REPLACED = "This connection was replaced by a newer login to the same account."
REVOKED = "This account's token is no longer valid."

_HELP = {
    "help": "/help        show this",
    "verbose": "/verbose     draw the board, and explain rejections, clocks and the result",
    "practice": "/practice    play the house bot next, with no clock and no rating",
    "join": "/join NAME   play next at the private table of that name",
    "auth": "/auth TOKEN  play under your account's name; send it before you are named",
    "quit": "/quit        leave",
}
_FOR_PROGRAMS = ("resumable", "resume")
"""A person can't use these, so /help leaves them out. See `resumption`."""


class SlashCommand(NamedTuple):
    """A command's name without its slash, and the rest of its line."""

    name: str
    argument: str


def parse(line: str) -> SlashCommand | None:
    """The command in a line that begins with a slash, or None if it is not one of these."""
    word, *rest = line.split(None, 1)
    name = word[1:].lower()
    return SlashCommand(name, "".join(rest)) if name in _HELP or name in _FOR_PROGRAMS else None


def help_text(game_help: str, can_practise: bool) -> str:
    lines = [line for name, line in _HELP.items() if can_practise or name != "practice"]
    return "\n".join([game_help.strip(), "", *lines])
