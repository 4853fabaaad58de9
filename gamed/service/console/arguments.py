"""Finding an account's name in a command's words. A name may have spaces, and needs no quotes."""

import re

from gamed.service.console.command import CommandRefused, ConsoleSession


def split_account(console: ConsoleSession, words: str, *known: str) -> tuple[str, str]:
    """The account that the words begin with, and the rest. The longest name that fits is taken.

    `known` are further names, such as those of accounts that have been removed.
    """
    splits = [(words[: gap.start()], words[gap.end() :]) for gap in re.finditer(r"\s+|$", words)]
    for typed, rest in reversed(splits):
        for name in (typed, typed.strip('"')):
            if found := name if name in known else console.daemon.scheduler.accounts.find(name):
                return found, rest.strip('"')
    raise CommandRefused("there is no such account; see account list")
