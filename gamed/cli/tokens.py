"""Reading an account's token for a command, and keeping it off open networks."""

import os
from pathlib import Path

import click

from gamed.engines.command_line import TOKEN_VARIABLE
from gamed.net.addresses import caller
from gamed.util.files import read_text
from gamed.util.text import TOKEN, TOKEN_PREFIX


def read_token(file: Path | None) -> str:
    """The token, or "" if none was given. It may be amid other text, such as its row of a CSV."""
    source, text = TOKEN_VARIABLE, os.environ.get(TOKEN_VARIABLE, "")
    try:
        if file:
            source = str(file)
            text = read_text(file)
        elif not text:
            return ""
        tokens: set[str] = set(TOKEN.findall(text))
        if len(tokens) != 1:
            raise ValueError(f"should hold one whole token: {TOKEN_PREFIX} and 40 more characters")
    except ValueError as error:
        raise click.ClickException(f"{source}: {error}") from None
    return tokens.pop()


def is_remote(host: str) -> bool:
    return host != "localhost" and caller(host) is not None
