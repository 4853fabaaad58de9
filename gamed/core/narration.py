"""A record in words, for players, the console and the commands."""

from collections.abc import Iterator
from textwrap import indent

from gamed.core.game import Game
from gamed.core.record import Answer, Fault, Participant, Record, Status
from gamed.core.replay import replay
from gamed.core.report import milliseconds
from gamed.core.settings import show_duration
from gamed.core.steps import Steps
from gamed.core.text import quoted


def result_line(record: Record) -> str:
    if record.status is not Status.FINISHED:
        return f"{record.status}: {record.detail}" if record.detail else record.status
    return ", ".join(f"{own.rank}. {own.name} ({own.reason})" for own in record.ranked)


def result_text(record: Record, *, operator: bool = False) -> str:
    """Only the operator sees an engine's stderr."""
    if record.status is Status.ABORTED:
        return f"Match {record.id} was aborted: {record.detail}."
    if record.status is Status.LIVE:
        return f"Match {record.id} is being played, at turn {record.turns}."
    seats = (standing_text(player, operator=operator) for player in record.ranked)
    return "\n".join([f"Match {record.id} is over.", *seats])


def standing_text(player: Participant, *, operator: bool = False) -> str:
    """How one player came out, and why."""
    lines = evidence(player.fault, operator=operator) if player.fault else ()
    heading = f"{player.rank}. {player.name}: {player.detail} ({player.reason})"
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
    for number, (answers, rules) in enumerate(replay(game, record)):
        if number == turn:
            return f"{turn_text(number, answers, record.names)}\n{game.draw(rules, record.names)}"
        yield
    raise ValueError(f"the match has no turn {turn}")
