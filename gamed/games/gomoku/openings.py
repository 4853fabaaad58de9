"""Chooses the openings of a tournament or of `gamed gomoku`: from a file, at random, or none."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from gamed.games.gomoku.notation import read_opening
from gamed.games.gomoku.protocol_choice import GomokuEngineOptions
from gamed.games.gomoku.random_openings import random_opening
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings
from gamed.hosted import Openings
from gamed.util.files import read_text
from gamed.util.text import excerpt

_DASHES_TO_MINUS = str.maketrans("\u2010\u2013\u2212", "---")


def choose_openings(
    value: object,
    folder: Path,
    settings: GomokuSettings,
    entrants: Sequence[GomokuEngineOptions | GomokuSettings | None],
) -> Openings | None:
    """Read the value of `openings`. `HostedGame.openings` describes the arguments."""
    protocols = {
        entrant.protocol or settings.protocol for entrant in entrants if entrant is not None
    }
    for protocol in protocols:
        if why := settings.unfit_for(protocol):
            raise ValueError(why)
    if value is None:
        # Every pbrain engine can take an opening, but not every bot of gamed's own protocol.
        value = "random" if protocols == {"pbrain"} and not settings.opening else "none"
    if not isinstance(value, str) or not value:
        raise ValueError("should be the path of a file of openings, random or none")
    if value.lower() == "none":
        return None
    if settings.opening:
        raise ValueError("can't be combined with the setting opening; leave out one of them")
    if value.lower() == "random":
        return lambda number, rng: {"opening": random_opening(settings, rng)}
    book = _read_book(folder / Path(value).expanduser(), settings)
    return lambda number, rng: {"opening": book[number % len(book)]}


def _read_book(path: Path, settings: GomokuSettings) -> list[str]:
    """Read a file of openings, and return each as a value for the setting `opening`.

    Raises ValueError, whose message has a line for each problem.
    """
    try:
        text = read_text(path)
    except ValueError as error:
        hint = "" if os.path.isfile(path) else "; give a file, random or none"
        raise ValueError(f"{path}: {error}{hint}") from None
    # Pasted text has look-alike digits and signs, and a spreadsheet pads short rows with commas.
    text = unicodedata.normalize("NFKC", text).translate(_DASHES_TO_MINUS)
    book, problems = [], []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].rstrip(", \t").strip()
        if not line:
            continue
        try:
            moves = read_opening(line, settings.size)
            Gomoku(settings).place_opening(moves)
            book.append(" ".join(moves))
        except ValueError as error:
            problems.append(f"{path}:{number}: {error} (the line is '{excerpt(line, 60)}')")
    if problems:
        raise ValueError("\n".join(problems))
    if not book:
        raise ValueError(f"{path}: has no openings; write one a line, such as 0,0, 1,-1 or h8i7")
    return book
