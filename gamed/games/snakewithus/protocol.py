"""Snakewithus on the line port, for a bot with no public address or a person in telnet."""

from gamed.games.snakewithus.rules import Snakewithus
from gamed.games.snakewithus.settings import SnakewithusSettings
from gamed.net.webhooks.line import CallsLinePlayer


class SnakewithusPlayer(CallsLinePlayer[SnakewithusSettings, Snakewithus]):
    """Carries the calls in `payloads.CALLS` over one connection, a line for each."""

    HELP = """
Snakewithus: all snakes move at once. Eat to grow, and be the last one alive.
The daemon sends        You answer
{"register": {...}}     {"name": "Franky"}
{"start": {...}}        nothing
{"tick": {...}}         {"move": "n", "message": "hello"}
{"end": {...}}          nothing
A move is n, e, s or w. 0,0 is the top left, and n is up. A late or bad move kills your snake.
In a tick, board[y][x] lists what is on a square, and your snake is the one whose id is client_id.
To join a game made on the web port, send /join ID before your name.
To try it, send /practice, then your name, and then n, e, s or w for each move.
"""
