"""A Glisser bot to start from. It needs only Python.

python3 bot.py                 speaks on stdin and stdout
python3 bot.py localhost:7103  connects to an arena
"""

import random
import re
import socket
import sys
from typing import TextIO

NAME = "starter"  # Choose your own: guests of one name share a rating.
STEPS = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
REVERSE = {"U": "D", "D": "U", "L": "R", "R": "L"}
OPPOSITE = {"a": "d", "d": "a", "b": "c", "c": "b"}

Cell = tuple[int, int]
Board = dict[Cell, str]  # Each cell holds "", or something like "Pa", "Ba" or "GDa".


def choose(board: Board, team: str) -> list[str]:
    """Your moves, the best first: those that leave the fewest slides to go. Your ideas go here."""
    cost = {}
    for (x, y), item in board.items():
        if item in ("P" + team, "B" + team):
            for direction in STEPS:
                if slide(board, item, (x, y), direction) != (x, y):
                    after = moved(board, f"{x},{y}{direction}")
                    pieces = [cell for cell in after if after[cell] == "P" + team]
                    to_go = sum(slides_to_score(after, cell) for cell in pieces)
                    cost[f"{x},{y}{direction}"] = to_go + random.random()
    return sorted(cost, key=lambda move: cost[move])


def slides_to_score(board: Board, start: Cell, limit: int = 5) -> int:
    piece = board[start]
    board[start] = ""  # A piece can't stop against itself.
    reached: set[Cell | None] = {start}  # None means that the piece has scored.
    slides = 0
    while None not in reached and slides < limit:
        reached = {slide(board, piece, cell, d) for cell in reached if cell for d in STEPS}
        slides += 1
    board[start] = piece
    return slides


def slide(board: Board, item: str, cell: Cell, direction: str) -> Cell | None:
    """Where a piece or a block from this cell stops, or None if it scores."""
    dx, dy = STEPS[direction]
    while board.get(ahead := (cell[0] + dx, cell[1] + dy)) == "":
        cell = ahead
        if item[0] == "B":
            break
    goal = "G" + REVERSE[direction] + OPPOSITE[item[1]]
    return None if item[0] == "P" and board.get(ahead) == goal else cell


def moved(board: Board, move: str) -> Board:
    x, y = map(int, move[:-1].split(","))
    end = slide(board, board[x, y], (x, y), move[-1])
    after = board | {(x, y): ""}
    if end:
        after[end] = board[x, y]
    return after


def read_board(text: str) -> Board:
    board: Board = {}
    for y, row in enumerate(text.split("/")):
        items = []
        for token in re.findall(r"\d+|[PB].|G..", row):
            items += [""] * int(token) if token.isdigit() else [token]
        board |= {(x, y): item for x, item in enumerate(items)}
    return board


def play(lines: TextIO, out: TextIO) -> None:
    team = ""
    board: Board = {}
    moves: list[str] = []
    unanswered: list[str] = []  # Every command gets one response, in order.

    def send(command: str) -> None:
        unanswered.append(command)
        print(command, file=out, flush=True)  # Without the flush, the daemon never sees it.

    print(f"/name {NAME}", file=out)  # The one line that gets no response.
    send("CONNECT")
    for line in lines:
        word, _, rest = line.strip().partition(" ")
        if word == "SET_TEAM":
            team = rest.lower()
        elif word in ("SET_BOARD", "BOARD"):
            board = read_board(rest)
        elif word in ("MAKE_MOVE", "MOVE"):
            board = moved(board, rest)
        elif word == "TURN_START":
            moves = choose(board, team)
            send(f"SEND_MOVE {moves.pop(0)}")
        elif word in ("RESPONSE", "ERROR", "TURN_SUCCESS") and unanswered:
            move = unanswered.pop(0).partition("SEND_MOVE ")[2]
            if move and rest in ("1", ""):
                board = moved(board, move)
            elif move and rest in ("10", "0"):  # It would seal a goal, so try the next best.
                moves = moves or choose(board, team)
                send(f"SEND_MOVE {moves.pop(0)}")
        elif word == "GAME_END":
            print(f"I was {team.upper()}, and the winner is {rest}", file=sys.stderr)
            send("CONNECT")
        else:
            print(line, end="", file=sys.stderr)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        host, port = sys.argv[1].rsplit(":", 1)
        with socket.create_connection((host, int(port))) as arena:
            play(arena.makefile("r", encoding="utf-8"), arena.makefile("w", encoding="utf-8"))
    else:
        play(sys.stdin, sys.stdout)
