"""A Battlesnake that tries each move in some short random playouts."""

import json
import sys
from random import Random

from gamed import positions

rng = Random(0)


def playout(position, me, first_move):
    """Score a future by how long we live, then by outliving the others, then by health."""
    future = position.copy(seed=rng.getrandbits(32))
    for turn in range(12):
        moves = {seat: rng.choice(future.safe_moves(seat)) for seat in future.movers()}
        future.play(moves | {me: first_move} if turn == 0 else moves)
        if me not in future.movers():
            return 14 if future.over and future.standings()[me].rank == 1 else turn
    snake = future.view()["snakes"][me]
    return 12 + snake["health"] / 50


def choose(position, me):
    moves = position.safe_moves(me)
    return max(moves, key=lambda move: sum(playout(position, me, move) for _ in range(25)))


if __name__ == "__main__":
    for call in map(json.loads, sys.stdin):
        if "info" in call:
            print(json.dumps({"apiversion": "1", "author": "playouts"}), flush=True)
        elif "move" in call:
            position = positions.parse("battlesnake", call["move"])
            print(json.dumps({"move": choose(position, position.you)}), flush=True)
