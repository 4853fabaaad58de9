"""Works out which move of a match is meant, from a turn and perhaps a seat."""

from typing import NamedTuple

import click

from gamed import positions
from gamed.core import record_json
from gamed.core.record import Answer, Record
from gamed.util.text import folded
from gamed.util.wording import nearest


class ChosenMove(NamedTuple):
    """A seat's move in the position after `turn` turns."""

    turn: int
    seat: int
    position: positions.Position


def position_of(record: Record, turn: int) -> positions.Position:
    try:
        return positions.from_record(record_json.with_moves(record), turn)
    except ValueError as error:
        raise click.ClickException(str(error)) from None


def recorded_answer(record: Record, turn: int, seat: int) -> Answer | None:
    """What the seat did in the position after this many turns, if anything."""
    answers = record.log.turn(turn) if turn < record.turns else []
    return next((answer for answer in answers if answer.seat == seat), None)


def choose_move(record: Record, turn: int, typed_seat: str | None) -> ChosenMove:
    """If the seat isn't to move after this turn, its latest move before that is meant."""
    position = position_of(record, turn)
    seat = None if typed_seat is None else _find_seat(record.names, typed_seat)
    while not (seat in position.movers() if seat is not None else position.movers()):
        if not turn:
            who = "Nobody" if seat is None else record.names[seat]
            raise click.ClickException(f"{who} hasn't had a move by then; give a later --turn")
        position.undo()
        turn -= 1
    if seat is None:
        seat, *others = position.movers()
        if others:
            names = ", ".join(record.names[mover] for mover in position.movers())
            raise click.UsageError(f"say whose move with --seat: {names}")
    return ChosenMove(turn, seat, position)


def _find_seat(names: list[str], typed: str) -> int:
    """A seat by its player's name, or else by its number. `seat:1` is always a number."""
    numbers = [str(seat) for seat in range(len(names))]
    if typed.startswith("seat:"):
        if (number := typed.removeprefix("seat:").strip()) not in numbers:
            raise click.UsageError(f"the seats are numbered from 0 to {numbers[-1]}")
        return int(number)
    if names.count(typed) == 1:
        return names.index(typed)
    alike = [seat for seat, name in enumerate(names) if folded(name) == folded(typed.strip())]
    if len(alike) == 1:
        return alike[0]
    if typed in numbers:
        return int(typed)
    if alike:
        choices = " or ".join(map(str, alike))
        raise click.UsageError(f"several seats are called {typed}; give --seat {choices}")
    raise click.UsageError(f"nobody called {typed} played; {nearest(typed, names)}")
