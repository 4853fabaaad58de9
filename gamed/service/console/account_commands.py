"""The console's commands for managing accounts.

A new token is shown only once, because only its hash is stored. It is always the last word of the
reply, so that a script can pick it out.
"""

import re
from functools import partial

from gamed.core.record_json import timestamp
from gamed.service.console.arguments import split_account
from gamed.service.console.command import Command, CommandRefused, ConsoleSession
from gamed.store import accounts
from gamed.store.account_editor import NameInUse
from gamed.util.text import clean, columns

_LONGEST_STUDENT_ID = 200
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[Ee]\+\d+")


def _existing_name(console: ConsoleSession, name: str) -> str:
    """The name of an existing account, spelled as it is stored."""
    found = console.daemon.scheduler.accounts.find(name)
    if not found:
        raise CommandRefused("there is no such account; see account list")
    return found


async def _add(console: ConsoleSession, typed_name: str) -> str:
    """Make an account, and show its token."""
    editor = console.daemon.accounts
    try:
        name = editor.checked_name(typed_name)
        token = await editor.add(name)
    except ValueError as error:
        raise CommandRefused(str(error)) from None
    except NameInUse as taken:
        why = f"the account {taken} exists; account rotate gives it a new token"
        raise CommandRefused(why) from None
    return f"Added {name}. Its token, shown only now, is {token}"


async def _list(console: ConsoleSession, _: str) -> str:
    """List the accounts."""
    found = await console.daemon.store.read(accounts.listing)
    rows = [(account.name, timestamp(account.created)) for account in found]
    return columns([("account", "added"), *rows]) if rows else "None."


async def _rotate(console: ConsoleSession, name: str) -> str:
    """Give an account a new token, and disconnect or log out whoever used the old one."""
    name = _existing_name(console, name)
    token = await console.daemon.accounts.rotate(name)
    return f"The new token of {name}, shown only now, is {token}"


async def _remove(console: ConsoleSession, name: str) -> str:
    """Remove an account. Its results stay, and any bot that it submitted plays on."""
    name = _existing_name(console, name)
    await console.daemon.accounts.remove(name)
    return f"Removed {name}."


async def _set_student_id(console: ConsoleSession, words: str) -> str:
    """Set the student_id that an account has in a tournament's export."""
    name, typed = split_account(console, words)
    if not (student_id := clean(typed, _LONGEST_STUDENT_ID)):
        raise CommandRefused("the command is: account id NAME ID")
    if console.daemon.scheduler.accounts.signed_up(name):
        raise CommandRefused(
            f"{name} signed up by itself, so it could be anyone; remove it, and add it yourself"
        )
    if _ROUNDED_NUMBER.fullmatch(student_id):
        raise CommandRefused(
            f"the id of {name} is {student_id}, which a spreadsheet has rounded; "
            "format that column as text, and type or export the ids again"
        )
    if other := await console.daemon.store.read(accounts.other_holder, student_id, name):
        raise CommandRefused(f"{name} can't have the id {student_id}, as {other} has it")
    await console.daemon.store.write(partial(accounts.change, name=name, student_id=student_id))
    return f"The student_id of {name} is {student_id}."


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
    Command("account id NAME ID", _set_student_id),
    Command("account import FILE [TOKENS]", _import),
]
