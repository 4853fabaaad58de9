#!/usr/bin/python3
"""A small pbrain engine, such as a student writes. It thinks for about 0.1 ms a move."""

import random
import sys

SIZE = 15
CELLS_TRIED = 20
taken: set[tuple[int, int]] = set()


def stones_in_line(x: int, y: int) -> int:
    steps = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    return sum((x + dx * far, y + dy * far) in taken for dx, dy in steps for far in range(1, 5))


def move() -> None:
    free = [(x, y) for x in range(SIZE) for y in range(SIZE) if (x, y) not in taken]
    tried = random.sample(free, min(len(free), CELLS_TRIED))
    x, y = max(tried, key=lambda cell: stones_in_line(*cell))
    taken.add((x, y))
    print(f"{x},{y}", flush=True)


for line in sys.stdin:
    command, _, rest = line.strip().partition(" ")
    if command in ("START", "RESTART"):
        taken.clear()
        print("OK", flush=True)
    elif command == "ABOUT":
        print('name="small"', flush=True)
    elif command in ("BEGIN", "DONE"):
        move()
    elif command.count(",") == 2:  # This is one of the stones between BOARD and DONE.
        column, row, _ = map(int, command.split(","))
        taken.add((column, row))
    elif command == "TURN":
        column, row = map(int, rest.split(","))
        taken.add((column, row))
        move()
    elif command == "END":
        break
