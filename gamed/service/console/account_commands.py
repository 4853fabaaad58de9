"""The console's commands for managing accounts.

A new token is shown only once, because only its hash is stored. It is always the last word of the
reply, so that a script can pick it out.
"""

from collections.abc import Callable

from sqlalchemy import Connection
from twisted.internet.defer import DeferredLock
from twisted.logger import Logger

from gamed.core.accounts import new_token, token_hash
from gamed.core.record import Kind
from gamed.core.record_json import timestamp
from gamed.service.console.command import Command, CommandRefused, ConsoleSession
from gamed.store import accounts
from gamed.util.invisible import without_needless_invisible
from gamed.util.text import columns, exact_name

log = Logger()

# This is held from checking a name until it is stored, so that no other console can take it.
_accounts_lock = DeferredLock()


async def _change_account(
    console: ConsoleSession, name: str, action: str, change: Callable[[Connection], dict[str, str]]
) -> None:
    """Store a change to an account, and send away whoever has that name and no longer may."""
    token_hashes = await console.daemon.store.write(change)
    console.daemon.scheduler.accounts.load(token_hashes)
    log.info("account {name!r}: {change}", name=name, change=action)
    for arena in list(console.daemon.arenas.values()):
        for player in arena.all_players():
            if player.name == name and player.kind is Kind.ACCOUNT:
                player.revoke()
            elif player.name == name and player.kind is Kind.GUEST:
                arena.evict(player, "That name now belongs to an account.")


def _existing_name(console: ConsoleSession, name: str) -> str:
    """The name of an existing account, spelled as it is stored."""
    found = console.daemon.scheduler.accounts.find(name)
    if not found:
        raise CommandRefused("there is no such account; see account list")
    return found


async def _add(console: ConsoleSession, typed_name: str) -> str:
    """Make an account, and show its token."""
    try:
        name = exact_name(without_needless_invisible(typed_name))
    except ValueError as error:
        raise CommandRefused(str(error)) from None
    token = new_token()
    async with _accounts_lock:
        if taken := console.daemon.scheduler.accounts.find(name):
            raise CommandRefused(f"the account {taken} exists; account rotate gives it a new token")
        await _change_account(
            console, name, "add", lambda db: accounts.add(db, name, token_hash(token))
        )
    return f"Added {name}. Its token, shown only now, is {token}"


async def _list(console: ConsoleSession, _: str) -> str:
    """List the accounts."""
    found = await console.daemon.store.read(accounts.listing)
    rows = [(name, timestamp(created)) for name, created in found]
    return columns([("account", "added"), *rows]) if rows else "None."


async def _rotate(console: ConsoleSession, name: str) -> str:
    """Give an account a new token, and disconnect whoever used the old one."""
    async with _accounts_lock:
        name, token = _existing_name(console, name), new_token()
        await _change_account(
            console, name, "rotate", lambda db: accounts.rotate(db, name, token_hash(token))
        )
    return f"The new token of {name}, shown only now, is {token}"


async def _remove(console: ConsoleSession, name: str) -> str:
    """Remove an account. Its results stay."""
    async with _accounts_lock:
        name = _existing_name(console, name)
        await _change_account(console, name, "remove", lambda db: accounts.remove(db, name))
    return f"Removed {name}."


def _import(console: ConsoleSession, _: str) -> None:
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
