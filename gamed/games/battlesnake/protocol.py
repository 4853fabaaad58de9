"""Battlesnake on the line port, for a bot with no public address or a person in telnet."""

from gamed.games.battlesnake.rules import Battlesnake
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.net.webhooks.line import CallsLinePlayer


class BattlesnakePlayer(CallsLinePlayer[BattlesnakeSettings, Battlesnake]):
    """Carries the calls in `payloads.CALLS` over one connection, a line for each."""

    HELP = """
Battlesnake: all snakes move at once. Eat or starve, and be the last one alive.
The daemon sends        You answer
{"info": {}}            {"apiversion": "1", "author": "Franky"}
{"start": {...}}        nothing
{"move": {...}}         {"move": "up", "shout": "hello"}
{"end": {...}}          nothing
A move is up, down, left or right. 0,0 is the bottom left, and up is y+1.
A late or bad move repeats your last one. Answer every move and every info, in order, even if late.
In a move, you is your snake, and board has the food and all the living snakes.
To join a game made on the web port, send /join ID before you answer info.
To try it, send /practice, then your name, and then u, d, l or r for each move.
"""
