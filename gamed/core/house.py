"""The daemon's own player."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random

from gamed.core.chance import generator
from gamed.core.cpu_budget import CpuBudget
from gamed.core.player import Player
from gamed.core.record import Kind
from gamed.core.seat import Seat
from gamed.core.steps import Steps
from gamed.core.text import unique_name

HOUSE = "house"


class HouseBot(Player):
    kind = Kind.HOUSE
    clocked = False  # Its time is the daemon's.
    budget: CpuBudget | None = None
    """That of the remote guest whom it plays, if there is one."""

    def __init__(self, name: str = HOUSE) -> None:
        self.name = name

    def begin(self, seat: Seat) -> None:
        self._rng: Random = generator(seat.match.record.seed, f"house {seat.index}")
        seat.ready()

    def update(self, seat: Seat, asked: bool) -> None:
        if asked:
            thinking = self._think(seat)
            background = seat.match.arena.scheduler.background
            background.cooperate(self.budget.throttled(thinking) if self.budget else thinking)

    def _think(self, seat: Seat) -> Steps[None]:
        match, thought, turn = seat.match, None, -1
        assert match.game.think
        while seat.asked:
            if thought is None or turn != match.turn:  # A player's leaving changed the position.
                thought, turn = match.game.think(match.rules, seat.index, self._rng), match.turn
            try:
                try:
                    next(thought)
                except StopIteration as done:
                    if why := seat.play(done.value):
                        raise RuntimeError(f"the house played {done.value}: {why}") from None
                    return
            except Exception:
                match.crash()
            yield


def house_bots(count: int, taken: Iterable[str] = ()) -> list[Player]:
    """That many, each with a name of its own."""
    names, bots = set(taken), list[Player]()
    for _ in range(count):
        bots.append(HouseBot(unique_name(HOUSE, names.__contains__)))
        names.add(bots[-1].name)
    return bots
