"""The daemon's CPU time for a move of Gomoku, with few connections and with many."""

from random import Random

from benchmarks.harness import Bot, report_cpu_for_a_move

_CELLS = [f"{x} {y}".encode() for x in range(15) for y in range(15)]


class RandomGomoku(Bot):
    """Plays at random, which makes matches of about 110 moves."""

    def reply(self, line: bytes) -> bytes:
        if line == b"TURN":
            self.moves += 1
            while (cell := self.cells.pop()) in self.taken:
                pass
            return b"OK %s\n" % cell
        if line.startswith(b"MOVE"):
            self.taken.add(line[5:])
        elif line == b"ABOUT":
            self.rng = Random(self.number)
            return b"OK bot%d\n" % self.number
        else:
            self.cells, self.taken = self.rng.sample(_CELLS, len(_CELLS)), set()
        return b"OK\n"


def run() -> None:
    for connections in (10, 2000):
        report_cpu_for_a_move(
            "Gomoku (two lines a move)", {"game": "gomoku"}, RandomGomoku, connections
        )
