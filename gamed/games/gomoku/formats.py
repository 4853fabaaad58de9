"""A finished match as SGF, for viewers, and as PGN, for rating tools."""

from datetime import UTC, datetime
from string import ascii_letters

from gamed.core.record import Reason, Record
from gamed.core.record_text import shown_names
from gamed.games.gomoku.rules import FORBIDDEN

_SGF_ENDINGS: dict[str | None, str] = dict.fromkeys((*Reason, FORBIDDEN), "F")
_SGF_ENDINGS[Reason.TIMEOUT] = "T"


def sgf(record: Record) -> str:
    settings, (black, white) = record.settings, shown_names(record)
    winner = _winner(record)
    loser = record.players[0 if winner is None else 1 - winner]
    result = "0" if winner is None else f"{'BW'[winner]}+{_SGF_ENDINGS.get(loser.reason, '')}"
    comment = f"{loser.name}: {loser.detail}"
    opening = settings.get("opening", "").split()
    moves = [*opening, *filter(None, record.log.moves)]
    if record.pruned:
        moves, comment = [], f"{comment}. The moves were pruned."
    elif settings["size"] > len(ascii_letters):
        moves, comment = [], f"{comment}. SGF has no letters for the moves on so large a board."
    root = {
        "FF": 4,
        "GM": 4,
        "CA": "UTF-8",
        "SZ": settings["size"],
        "RU": settings["rule"],
        "GN": record.id,
        "EV": _event(record),
        "DT": f"{_day(record):%Y-%m-%d}",
        "PB": black,
        "PW": white,
        "RE": result,
        "GC": comment,
    }
    nodes = ["".join(f"{key}[{_escaped(str(value), ']')}]" for key, value in root.items())]
    for number, move in enumerate(moves):
        point = "".join(ascii_letters[int(value)] for value in move.split(","))
        nodes.append(f"{'BW'[number % 2]}[{point}]{'C[opening]' * (number < len(opening))}")
    return f"(;{';'.join(nodes)})\n"


def pgn(record: Record) -> str:
    result = {None: "1/2-1/2", 0: "0-1", 1: "1-0"}[_winner(record)]
    black, white = shown_names(record)
    tags = {
        "Event": _event(record),
        "Site": "?",
        "Date": f"{_day(record):%Y.%m.%d}",
        "Round": str(record.number),
        "White": white,
        "Black": black,
        "Result": result,
    }
    quote = '"'
    lines = (f'[{key} "{_escaped(value, quote)}"]\n' for key, value in tags.items())
    return f"{''.join(lines)}\n{result}\n\n"


def _winner(record: Record) -> int | None:
    black, white = (player.rank for player in record.players)
    return None if black == white else int(white == 1)


def _event(record: Record) -> str:
    return record.fixture.tournament if record.fixture else record.arena


def _day(record: Record) -> datetime:
    return datetime.fromtimestamp(record.started, UTC)


def _escaped(text: str, closer: str) -> str:
    return " ".join(text.splitlines()).replace("\\", "\\\\").replace(closer, f"\\{closer}")
