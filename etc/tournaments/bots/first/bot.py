"""A Gomoku bot that plays anywhere."""

import random
import sys

free: list[str] = []
for line in sys.stdin:
    word, *rest = line.split()
    if word == "EXIT":
        break
    if word == "NEW":
        free = [f"{x} {y}" for x in range(int(rest[0])) for y in range(int(rest[0]))]
        random.shuffle(free)
    if word in ("STONE", "MOVE"):
        free.remove(" ".join(rest[:2]))
    print("OK", free.pop() if word == "TURN" else "", flush=True)
