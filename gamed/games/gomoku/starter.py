"""A Gomoku bot to start from. It needs only Python.

python3 bot.py                 speaks on stdin and stdout
python3 bot.py localhost:7104  connects to an arena
"""

import socket
import sys
from typing import TextIO

NAME = "starter"  # Choose your own: guests of one name share a rating.


def choose(size: int, mine: set[tuple[int, int]], theirs: set[tuple[int, int]]) -> tuple[int, int]:
    """Play where the longest row is made or blocked. Your ideas go here."""

    def longest(x: int, y: int, stones: set[tuple[int, int]]) -> int:
        best = 0
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            row = 0
            for sign in 1, -1:
                step = sign
                while (x + step * dx, y + step * dy) in stones:
                    row += 1
                    step += sign
            best = max(best, row)
        return best

    def score(cell: tuple[int, int]) -> tuple[float, int]:
        x, y = cell
        off_centre = abs(x - size // 2) + abs(y - size // 2)
        return max(longest(x, y, mine) + 0.5, longest(x, y, theirs)), -off_centre

    board = {(x, y) for x in range(size) for y in range(size)}
    return max(sorted(board - mine - theirs), key=score)


def play(lines: TextIO, out: TextIO) -> None:
    size, colour = 0, ""
    mine: set[tuple[int, int]] = set()
    theirs: set[tuple[int, int]] = set()
    for line in lines:
        command, *words = line.split()
        if command == "ABOUT":
            reply = f"OK {NAME}"
        elif command == "NEW":
            size, colour, mine, theirs = int(words[0]), words[2], set(), set()
            reply = "OK"
        elif command == "STONE":  # A match may start with some stones on the board.
            owner = mine if words[2] == colour else theirs
            owner.add((int(words[0]), int(words[1])))
            reply = "OK"
        elif command == "MOVE":
            theirs.add((int(words[0]), int(words[1])))
            reply = "OK"
        elif command == "TURN":
            x, y = choose(size, mine, theirs)
            mine.add((x, y))
            reply = f"OK {x} {y}"
        elif command == "EXIT":
            return
        else:
            print(line, end="", file=sys.stderr)
            continue
        print(reply, file=out, flush=True)  # Without the flush, the daemon never sees it.


if __name__ == "__main__":
    if len(sys.argv) > 1:
        host, port = sys.argv[1].rsplit(":", 1)
        with socket.create_connection((host, int(port))) as arena:
            play(arena.makefile("r", encoding="utf-8"), arena.makefile("w", encoding="utf-8"))
    else:
        play(sys.stdin, sys.stdout)
