"""How often each level of the house bots beats the next, and what its thinking costs.

MATCHES is the number of matches for each pair of bots. GAMES, with commas, limits the games.
"""

import gc
import os
from time import thread_time

from benchmarks.harness import report
from gamed import games
from gamed.core.game import HouseLevel
from gamed.core.rules import Move
from gamed.core.steps import Steps
from tests.support.duels import bot, duel
from tests.support.sparring import OPPONENTS

_MATCHES = int(os.environ.get("MATCHES", "200"))
_GAMES = os.environ.get("GAMES", ",".join(OPPONENTS)).split(",")
_LEVEL_PAIRS = [("hard", "medium"), ("medium", "easy")]
_OTHER_PAIRS = [
    ("easy", "random"),
    ("easy", "wanderer"),
    ("simple", "easy"),
    ("starter", "easy"),
    ("starter", "medium"),
]


class Meter:
    """Runs one level's thinking, and keeps its CPU times."""

    def __init__(self) -> None:
        self.matches = 0
        self.moves: list[float] = []
        self.longest_step = 0.0

    def run(self, steps: Steps[Move]) -> Move:
        start = last = thread_time()
        move = None
        while move is None:
            try:
                next(steps)
            except StopIteration as done:
                move = done.value
            now = thread_time()
            self.longest_step, last = max(self.longest_step, now - last), now
        self.moves.append(last - start)
        return move

    def summary(self) -> str:
        total = sum(self.moves)
        return (
            f"{total / len(self.moves) * 1000:.2f} ms a move, {max(self.moves) * 1000:.1f} ms at "
            f"most, {total / self.matches:.3f} s a match, "
            f"longest step {self.longest_step * 1000:.2f} ms"
        )


def measure(name: str) -> None:
    game, meters = games.load(name), {level: Meter() for level in HouseLevel}
    bots = OPPONENTS[name] | {level: bot(game, level, meter.run) for level, meter in meters.items()}
    trials = [(pair, False) for pair in _LEVEL_PAIRS + _OTHER_PAIRS if set(pair) <= set(bots)]
    if game.in_turns:
        trials += [(pair, True) for pair in _LEVEL_PAIRS]
    gc.freeze()  # Otherwise a collection of all that was imported would count as a long step.
    for (one, other), opening in trials:
        results = duel(game, bots[one], bots[other], range(_MATCHES), opening=opening)
        for level in {one, other} & set(meters):
            meters[level].matches += _MATCHES
        report(
            f"{game.title}: {one} against {other}{', from random openings' * opening}",
            ", ".join(f"{key} {results[key] / _MATCHES:.1%}" for key in ("won", "drawn", "lost")),
        )
    for level, meter in meters.items():
        report(f"{game.title}: CPU time of {level}", meter.summary())


def run() -> None:
    for name in _GAMES:
        measure(name)
