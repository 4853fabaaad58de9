"""Choosing the openings of a tournament: from a file, at random, or none."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gamed.games.gomoku.balance import random_opening
from gamed.games.gomoku.notation import read_opening
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings
from gamed.hosted import Openings
from gamed.util.files import read_text
from gamed.util.text import excerpt

_MINUSES = str.maketrans("\u2010\u2013\u2212", "---")


def choose(
    value: Any, folder: Path, settings: GomokuSettings, options: Sequence[Any]
) -> Openings | None:
    """See `HostedGame.openings`."""
    spoken = {entrant.protocol or settings.protocol for entrant in options if entrant is not None}
    for protocol in spoken:
        if why := settings.unfit_for(protocol):
            raise ValueError(why)
    if value is None:
        value = "random" if spoken == {"pbrain"} and not settings.opening else "none"
    if not isinstance(value, str) or not value:
        raise ValueError("should be the path of a file of openings, random or none")
    if value.lower() == "none":
        return None
    if settings.opening:
        raise ValueError("can't be combined with the setting opening; leave out one of them")
    if "gamed" in spoken:
        raise ValueError(
            "gamed's own protocol can't tell a player of an opening; "
            "every player must speak pbrain or be the house"
        )
    if value.lower() == "random":
        return lambda number, rng: {"opening": random_opening(settings, rng)}
    book = read_file(folder / Path(value).expanduser(), settings)
    return lambda number, rng: {"opening": book[number % len(book)]}


def read_file(path: Path, settings: GomokuSettings) -> list[str]:
    """Each opening as the setting of that name. The ValueError has a line for each bad one."""
    try:
        text = read_text(path)
    except ValueError as error:
        hint = "" if os.path.isfile(path) else "; give a file, random or none"
        raise ValueError(f"{path}: {error}{hint}") from None
    # Pasted text has look-alike digits and signs, and a spreadsheet pads short rows with commas.
    text = unicodedata.normalize("NFKC", text).translate(_MINUSES)
    book, faults = [], []
    for number, line in enumerate(text.splitlines(), 1):
        if line := line.partition("#")[0].rstrip(", \t").strip():
            try:
                moves = read_opening(line, settings.size)
                Gomoku(settings).open_with(moves)
                book.append(" ".join(moves))
            except ValueError as error:
                faults.append(f"{path}:{number}: {error} (the line is '{excerpt(line, 60)}')")
    if faults:
        raise ValueError("\n".join(faults))
    if not book:
        raise ValueError(f"{path}: has no openings; write one a line, such as 0,0, 1,-1 or h8i7")
    return book
