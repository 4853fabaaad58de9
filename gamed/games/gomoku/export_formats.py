"""Writes a finished match for `gamed export`: as SGF for viewers, or as PGN for rating tools."""

from datetime import UTC, datetime
from string import ascii_letters

from gamed.core.record import Reason, Record
from gamed.core.record_text import shown_names
from gamed.games.gomoku.grid import BLACK, WHITE
from gamed.games.gomoku.rules import FORBIDDEN

# SGF adds a letter to a win by a fault: T for time, and F for forfeit.
_SGF_FAULT_LETTERS: dict[str | None, str] = dict.fromkeys((*Reason, FORBIDDEN), "F")
_SGF_FAULT_LETTERS[Reason.TIMEOUT] = "T"
_PGN_RESULTS = {None: "1/2-1/2", BLACK: "0-1", WHITE: "1-0"}


def write_sgf(record: Record) -> str:
    settings = record.settings
    black, white = shown_names(record)
    winner = _winner(record)
    # The comment says how the match ended for the loser, or in a draw for black.
    if winner is None:
        described = record.players[BLACK]
        result = "0"
    else:
        described = record.players[1 - winner]
        result = f"{'BW'[winner]}+{_SGF_FAULT_LETTERS.get(described.reason, '')}"
    comment = f"{described.name}: {described.detail}"
    opening = settings.get("opening", "").split()
    moves = opening + [move for move in record.log.moves if move]
    if record.pruned:
        moves = []
        comment += ". The moves were pruned."
    elif settings["size"] > len(ascii_letters):
        moves = []
        comment += ". SGF has no letters for the moves on so large a board."
    root = {
        "FF": 4,
        "GM": 4,
        "CA": "UTF-8",
        "SZ": settings["size"],
        "RU": settings["rule"],
        "GN": record.id,
        "EV": _event_name(record),
        "DT": f"{_start_time(record):%Y-%m-%d}",
        "PB": black,
        "PW": white,
        "RE": result,
        "GC": comment,
    }
    nodes = ["".join(f"{key}[{_escaped(str(value), ']')}]" for key, value in root.items())]
    for number, move in enumerate(moves):
        point = "".join(ascii_letters[int(value)] for value in move.split(","))
        node = f"{'BW'[number % 2]}[{point}]"
        if number < len(opening):
            node += "C[opening]"
        nodes.append(node)
    return f"(;{';'.join(nodes)})\n"


def write_pgn(record: Record) -> str:
    result = _PGN_RESULTS[_winner(record)]
    black, white = shown_names(record)
    tags = {
        "Event": _event_name(record),
        "Site": "?",
        "Date": f"{_start_time(record):%Y.%m.%d}",
        "Round": str(record.number),
        "White": white,
        "Black": black,
        "Result": result,
    }
    quote = '"'
    lines = (f'[{key} "{_escaped(value, quote)}"]\n' for key, value in tags.items())
    return f"{''.join(lines)}\n{result}\n\n"


def _winner(record: Record) -> int | None:
    """The winner's seat, or None for a draw."""
    black, white = (player.rank for player in record.players)
    if black == white:
        return None
    return WHITE if white == 1 else BLACK


def _event_name(record: Record) -> str:
    return record.fixture.tournament if record.fixture else record.arena


def _start_time(record: Record) -> datetime:
    return datetime.fromtimestamp(record.started, UTC)


def _escaped(text: str, closer: str) -> str:
    """Put a value on one line, and escape backslashes and the character that would end it."""
    return " ".join(text.splitlines()).replace("\\", "\\\\").replace(closer, f"\\{closer}")
