#!/usr/bin/python3
"""A small pbrain engine, such as a student writes. It plays beside the last stone if it can."""

import random
import sys

SIZE = 15
taken: set[tuple[int, int]] = set()


def move(last: tuple[int, int]) -> None:
    free = [(x, y) for x in range(SIZE) for y in range(SIZE) if (x, y) not in taken]
    near = [(x, y) for x, y in free if abs(x - last[0]) <= 2 and abs(y - last[1]) <= 2]
    x, y = random.choice(near or free)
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
        move((SIZE // 2, SIZE // 2))
    elif command.count(",") == 2:  # This is one of the stones between BOARD and DONE.
        column, row, _ = map(int, command.split(","))
        taken.add((column, row))
    elif command == "TURN":
        column, row = map(int, rest.split(","))
        taken.add((column, row))
        move((column, row))
    elif command == "END":
        break
