"""Accounts. A token is shown once, as the last word of the reply."""

from collections.abc import Callable
from typing import Any

from twisted.internet.defer import DeferredLock
from twisted.logger import Logger

from gamed.core.accounts import new_token, token_hash
from gamed.core.record import Kind
from gamed.core.record_json import timestamp
from gamed.service.console.command import Command, CommandRefused, Console
from gamed.store import accounts
from gamed.util.invisible import without_needless_invisible
from gamed.util.text import columns, exact_name

log = Logger()

# Between checking a name and storing it, no other console may take it.
_one_at_a_time = DeferredLock()


async def _change(console: Console, change: Callable[..., Any], name: str, *more: str) -> None:
    scheduler = console.daemon.scheduler
    scheduler.accounts.load(await console.daemon.store.write(lambda db: change(db, name, *more)))
    log.info("account {name!r}: {change}", name=name, change=change.__name__)
    for arena in list(console.daemon.arenas.values()):
        for player in arena.all_players():
            if player.name == name and player.kind is Kind.ACCOUNT:
                player.revoke()
            elif player.name == name and player.kind is Kind.GUEST:
                arena.evict(player, "That name now belongs to an account.")


def _existing(console: Console, name: str) -> str:
    found = console.daemon.scheduler.accounts.find(name)
    if not found:
        raise CommandRefused("there is no such account; see account list")
    return found


async def _add(console: Console, wish: str) -> str:
    """Make an account, and show its token."""
    try:
        name, token = exact_name(without_needless_invisible(wish)), new_token()
    except ValueError as error:
        raise CommandRefused(str(error)) from None
    async with _one_at_a_time:
        if taken := console.daemon.scheduler.accounts.find(name):
            raise CommandRefused(f"the account {taken} exists; account rotate gives it a new token")
        await _change(console, accounts.add, name, token_hash(token))
    return f"Added {name}. Its token, shown only now, is {token}"


async def _list(console: Console, _: str) -> str:
    """List the accounts."""
    found = await console.daemon.store.read(accounts.listing)
    rows = [(name, timestamp(created)) for name, created in found]
    return columns([("account", "added"), *rows]) if rows else "None."


async def _rotate(console: Console, name: str) -> str:
    """Give an account a new token, and disconnect whoever used the old one."""
    async with _one_at_a_time:
        name, token = _existing(console, name), new_token()
        await _change(console, accounts.rotate, name, token_hash(token))
    return f"The new token of {name}, shown only now, is {token}"


async def _remove(console: Console, name: str) -> str:
    """Remove an account. Its results stay."""
    async with _one_at_a_time:
        name = _existing(console, name)
        await _change(console, accounts.remove, name)
    return f"Removed {name}."


def _import(console: Console, _: str) -> None:
    """Make an account for each row of a class list. Only through gamed ctl."""
    raise CommandRefused(
        "the files are yours and not the daemon's, so run: gamed ctl account import FILE"
    )


COMMANDS = [
    Command("account add NAME", _add),
    Command("account list", _list),
    Command("account rotate NAME", _rotate),
    Command("account remove NAME", _remove),
    Command("account import FILE [TOKENS]", _import),
]
