"""The three places where a trial reaches into a match, to bring about a case or to observe one.

Real matches never need this, so `Seat` and `LinePlayer` have no hooks for it. Instead, each
function here replaces one method on one object, which lasts only as long as the check.
"""

from collections.abc import Callable

from gamed.core.record import Fault
from gamed.core.rules import Move
from gamed.core.seat import Seat
from gamed.net.player import LinePlayer

_Accepted = Callable[[], None] | None


def record_refusals(protocol: LinePlayer, refusals: list[str]) -> None:
    """Append the message of each error reply that the protocol sends to `refusals`."""
    real_refuse = protocol.refuse

    def refuse(message: str) -> None:
        refusals.append(message)
        real_refuse(message)

    protocol.refuse = refuse  # type: ignore[method-assign]


def reject_first_move(seat: Seat) -> None:
    """Refuse the seat's first move, however good it is."""
    real_play = seat.play
    has_rejected = False

    def play(move: Move, note: str = "", accepted: _Accepted = None) -> str | None:
        nonlocal has_rejected
        if has_rejected:
            return real_play(move, note, accepted)
        has_rejected = True
        seat.reject(move, "the trial rejects one move on purpose, and waits for another try")
        return "this is a trial"

    seat.play = play  # type: ignore[method-assign]


def eliminate(seat: Seat, fault: Fault) -> None:
    """Have the seat go out early, whatever its player does.

    If seats move one at a time, it fails with `fault` after its first move. Otherwise its first
    move is played every time. That assumes a snake game, in which repeating a move hits a wall.
    """
    real_play = seat.play
    first_move: Move | None = None

    def play_and_fail(move: Move, note: str = "", accepted: _Accepted = None) -> str | None:
        why_refused = real_play(move, note, accepted)
        seat.fail(fault)
        return why_refused

    def repeat_first_move(move: Move, note: str = "", accepted: _Accepted = None) -> str | None:
        nonlocal first_move
        if first_move is None:
            first_move = move
        return real_play(first_move, note, accepted)

    play = play_and_fail if seat.match.game.in_turns else repeat_first_move
    seat.play = play  # type: ignore[method-assign]
