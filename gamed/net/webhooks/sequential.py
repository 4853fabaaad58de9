"""Webhook players that are asked for their moves one after another, and not all at once."""

from gamed.core.record import Fault
from gamed.core.seat import Seat
from gamed.core.table import ArenaView
from gamed.net.limits import Limits
from gamed.net.webhooks.player import WebhookPlayer


class SequentialPlayer(WebhookPlayer):
    """Waits for the players ahead of it in a queue that the players of one match share.

    The first in the queue has been called. Whenever it leaves, the clocks of all the others start
    again, so each gets its whole time and none runs out while it waits.
    """

    def __init__(self, queue: list["SequentialPlayer"], arena: ArenaView, limits: Limits) -> None:
        super().__init__(arena, limits)
        self._queue = queue

    def missed(self, seat: Seat, fault: Fault) -> None:
        super().missed(seat, fault)
        if not seat.asked:
            self._leave_queue()

    def _ask(self, seat: Seat) -> None:
        self._queue.append(self)
        if len(self._queue) == 1:
            super()._ask(seat)

    # These two leave the queue first, because the last answer of a turn starts the next at once.

    def _moved(self, status: int, body: bytes) -> None:
        self._leave_queue()
        super()._moved(status, body)

    def _move_failed(self, fault: Fault) -> None:
        self._leave_queue()
        super()._move_failed(fault)

    def _lap(self) -> None:
        super()._lap()  # This puts off its deadline, which those who wait must outlast.
        _restart_clocks(self._queue[1:])

    def _leave_queue(self) -> None:
        queue = self._queue
        if not queue or queue[0] is not self:
            return
        del queue[0]
        if queue and (seat := queue[0].seat):
            WebhookPlayer._ask(queue[0], seat)
        _restart_clocks(queue)


def _restart_clocks(players: list[SequentialPlayer]) -> None:
    for player in players:
        if player.seat:
            player.seat.clock.restart()
