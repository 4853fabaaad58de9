"""The daemon's CPU time for a move of Sirpent, and the cost of very long snakes."""

import time
from random import Random

from benchmarks.harness import Bot, report, report_cpu_for_a_move
from gamed.games.sirpent.rules import Sirpent
from gamed.games.snakes.grid import hexagon
from gamed.games.snakes.house import think

_MOVES = [b'{"move": {"direction": "%s"}}\n' % way for way in (b"north", b"south")]


class PacingSnake(Bot):
    """Steps north and back, so that every snake lives for all of a match's rounds."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.opening = b'{"register": {"desired_name": "bot%d", "kind": "player"}}\n' % number

    def reply(self, line: bytes) -> bytes | None:
        if not line.startswith(b'{"round"'):
            return None
        self.moves += 1
        return _MOVES[self.moves % 2]


def long_snakes(radius: int) -> None:
    """Ten snakes chase their tails round the outer rings."""
    grid, rng, rounds = hexagon(radius), Random(1), 2000
    rings = [grid.ring(depth) for depth in range(10)]
    rules = Sirpent(grid, rings, [grid.cell(0, 0)], rounds, rng.randrange)
    ways = {step: way for way, step in grid.steps.items()}
    what = f"Sirpent, radius {radius}, {sum(map(len, rings))} segments"

    slices, before = [], time.process_time()
    for _ in think(rules, 9, rng):
        slices.append(time.process_time() - before)
        before = time.process_time()
    slices.append(time.process_time() - before)
    report(f"{what}: the house's longest step", f"{max(slices) * 1e3:.2f} ms")

    before = time.process_time()
    while not rules.over:
        rules.play({seat: ways[s.body[-1] - s.body[0]] for seat, s in rules.living.items()})
    seconds = time.process_time() - before
    assert len(rules.living) == len(rings)
    report(f"{what}: the rules for a round", f"{seconds / rounds * 1e6:.1f} us")


def run() -> None:
    arena = {"game": "sirpent", "min_players": 10}
    for connections in (10, 1000, 2000):
        report_cpu_for_a_move(
            "Sirpent", arena, PacingSnake, connections, beside_echo=connections == 1000
        )
    for radius in (25, 500):
        long_snakes(radius)
