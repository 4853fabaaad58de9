"""Reads and checks a file of openings, which has one to a line. `notation` reads a line."""

import os
import unicodedata
from pathlib import Path

from gamed.games.gomoku.notation import read_opening
from gamed.games.gomoku.rules import Gomoku
from gamed.games.gomoku.settings import GomokuSettings
from gamed.util.files import read_text_or_gzip
from gamed.util.text import excerpt

_DASHES_TO_MINUS = str.maketrans("\u2010\u2013\u2212", "---")


def read_book(path: Path, settings: GomokuSettings) -> list[str]:
    """Read a file of openings, and return each as a value for the setting `opening`.

    Raises ValueError, whose message has a line for each problem.
    """
    try:
        text = read_text_or_gzip(path)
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
