"""A record in words, for players, the console and the commands."""

from collections.abc import Iterator
from textwrap import indent

from gamed.core.game import Game
from gamed.core.record import Answer, Fault, Kind, Participant, Record, Status
from gamed.core.record_json import milliseconds, short_version
from gamed.core.replay import replay
from gamed.core.settings import show_duration
from gamed.core.steps import Steps
from gamed.util.text import quoted


def shown_names(record: Record) -> list[str]:
    """The names by seat, with each guest marked, since anyone can take a guest's name.

    A tournament's own entrants are stored as guests, but the organiser named them.
    """
    return [
        f"{player.name} (guest)"
        if player.kind is Kind.GUEST and not record.fixture
        else player.name
        for player in record.players
    ]


def _ranked(record: Record) -> list[tuple[Participant, str]]:
    named = zip(record.players, shown_names(record), strict=True)
    return sorted(named, key=lambda pair: pair[0].rank or 0)


def result_line(record: Record) -> str:
    if record.status is not Status.FINISHED:
        return f"{record.status}: {record.detail}" if record.detail else record.status
    line = ", ".join(f"{player.rank}. {name} ({player.reason})" for player, name in _ranked(record))
    return f"replaced: {line}" if record.replaced else line


def result_text(record: Record, *, operator: bool = False) -> str:
    """How a match went. Only the operator is told an engine's stderr and its version."""
    if record.status is Status.ABORTED:
        lines = [f"Match {record.id} was aborted: {record.detail}."]
    elif record.status is Status.LIVE:
        lines = [f"Match {record.id} is being played, at turn {record.turns}."]
    else:
        lines = [f"Match {record.id} is over."]
        lines += [
            standing_text(player, name, operator=operator) for player, name in _ranked(record)
        ]
    for player, name in _ranked(record):
        if operator and player.version_hash:
            lines.append(f"{name} ran version {short_version(player.version_hash)}.")
    if record.replaced:
        lines.append("It was replaced by a redo, and doesn't count.")
    return "\n".join(lines)


def standing_text(player: Participant, name: str = "", *, operator: bool = False) -> str:
    """How one player came out, and why. `name` is shown in place of its own."""
    lines = evidence(player.fault, operator=operator) if player.fault else ()
    heading = f"{player.rank}. {name or player.name}: {player.detail} ({player.reason})"
    return "\n".join([heading, *(indent(line, "   ") for line in lines)])


def evidence(fault: Fault, *, operator: bool = False) -> Iterator[str]:
    if fault.line:
        yield f"its line: {fault.line}"
    if fault.time_used:
        yield f"time used: {show_duration(fault.time_used)}"
    if fault.stderr and operator:
        yield f"the end of its stderr:\n{quoted(fault.stderr)}"


def turn_text(number: int, answers: list[Answer], names: list[str]) -> str:
    said = [
        f"{names[answer.seat]} {answer.move or answer.fault} ({milliseconds(answer.seconds):g} ms)"
        for answer in answers
    ]
    return f"Turn {number}: {', '.join(said)}".removesuffix(": ") if number else "Start"


def position_text(game: Game, record: Record, turn: int) -> Steps[str]:
    """The board after this turn, worked out a turn at a time."""
    names = shown_names(record)
    for number, (answers, rules) in enumerate(replay(game, record)):
        if number == turn:
            return f"{turn_text(number, answers, names)}\n{game.draw(rules, names)}"
        yield
    raise ValueError(f"the match has no turn {turn}")
