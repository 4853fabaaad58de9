"""A match's positions as the JSON that bots read.

This is written for every turn of every match, so all that can't change is encoded once: the game,
each snake's name and looks, and each point of the board.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from gamed import __version__
from gamed.core.player import Player
from gamed.core.record import TICKS_PER_SECOND, Log, Origin, Participant, Reason, Record
from gamed.games.battlesnake.grid import Board, board
from gamed.games.battlesnake.settings import USUAL_MOVE_TIME
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.position import Position, Snake
from gamed.net.json_codec import encode
from gamed.net.webhooks.calls import player_id
from gamed.util.json_types import JsonObject

LOOKS = {"color": "#888888", "head": "default", "tail": "default"}
"""A snake's `customizations`, and what it gets for any that it doesn't choose."""

_TICKS_PER_MS = TICKS_PER_SECOND // 1000
_SNAKE = b'%b,"health":%d,"body":[%b],"head":%b,"length":%d,"latency":"%d","shout":%b}'
_STATE = b'{"game":%b,"turn":%d,"board":{%b,"food":[%b],"hazards":[],"snakes":[%b]}'
_SQUAD_FLAGS = ("allowBodyCollisions", "sharedElimination", "sharedHealth", "sharedLength")


def describe_game(match_id: str, settings: JsonObject, origin: Origin) -> JsonObject:
    """Bots plan their thinking by `timeout`, so with no limit they are still told the usual one."""
    return {
        "id": match_id,
        "ruleset": {
            "name": "standard",
            "version": f"gamed-{__version__}",
            "settings": {
                "foodSpawnChance": settings["food_spawn_chance"],
                "minimumFood": settings["minimum_food"],
                # These have no effect here. They are the usual values, which a bot may divide by.
                "hazardDamagePerTurn": 14,
                "hazardMap": "",
                "hazardMapAuthor": "",
                "royale": {"shrinkEveryNTurns": 25},
                "squad": dict.fromkeys(_SQUAD_FLAGS, False),
            },
        },
        "map": "standard",
        "timeout": max(1, round((settings["move_time"] or USUAL_MOVE_TIME) * 1000)),
        "source": {Origin.QUEUE: "arena", Origin.TOURNAMENT: "tournament"}.get(origin, "custom"),
    }


def describe_snake(player: Participant | Player, seat: int) -> JsonObject:
    """What is known of a snake before it is on the board."""
    entry: Any = player.entry or {}
    return {
        "id": player_id(player.entry, seat),
        "name": player.name,
        "squad": "",
        "customizations": {key: entry.get(key, usual) for key, usual in LOOKS.items()},
    }


@lru_cache(maxsize=16)
def _points(grid: Board) -> Callable[[Cell], bytes]:
    return cache(lambda cell: b'{"x":%d,"y":%d}' % grid.place(cell))


class States:
    """Writes the positions of one match, which must be given in their order."""

    def __init__(self, record: Record) -> None:
        settings = record.settings
        game = describe_game(record.id, settings, record.origin)
        self.game = encode(game)
        self._timeout: int = game["timeout"]
        self._clocked = bool(settings["move_time"]) and record.origin is not Origin.PRACTICE
        self._size = b'"height":%d,"width":%d' % (settings["height"], settings["width"])
        self._point = _points(board(settings["width"], settings["height"]))
        self._snakes = [
            encode(describe_snake(player, seat))[:-1] for seat, player in enumerate(record.players)
        ]
        self._log: Log = record.log
        self._answers: dict[int, int] = {}
        """By seat, where its last answer is in the log."""
        self._read = 0

    def write(
        self, position: Position, seats: Sequence[int] = ()
    ) -> tuple[bytes, dict[int, bytes]]:
        """The state up to its `you`, and the snakes by seat: the living ones, and these."""
        log = self._log
        played = log.ends[position.turn - 1] if position.turn else 0
        for at in range(self._read, played):
            self._answers[log.seats[at]] = at
        self._read = played
        snakes = {seat: self._snake(seat, snake) for seat, snake in position.living.items()}
        food, living = b",".join(map(self._point, position.food)), b",".join(snakes.values())
        for seat in seats:
            if seat not in snakes:
                snakes[seat] = self._snake(seat, position.snakes[seat])
        return _STATE % (self.game, position.turn, self._size, food, living), snakes

    def request(self, position: Position, seat: int) -> bytes:
        state, snakes = self.write(position, [seat])
        return with_you(state, snakes[seat])

    def _snake(self, seat: int, snake: Snake) -> bytes:
        log, latency, shout = self._log, 0, b'""'
        if (at := self._answers.get(seat)) is not None:
            latency = log.ticks[at] // _TICKS_PER_MS
            # Only a timeout reads as the whole `timeout`, though the grace lets a move take longer.
            if at in log.faults and log.faults[at] is Reason.TIMEOUT:
                latency = self._timeout
            elif latency >= self._timeout and self._clocked:
                latency = self._timeout - 1
            if at in log.notes:
                shout = encode(log.notes[at])
        body = list(map(self._point, snake.body))
        fixed = self._snakes[seat]
        return _SNAKE % (fixed, snake.health, b",".join(body), body[0], len(body), latency, shout)


def with_you(state: bytes, snake: bytes) -> bytes:
    return b'%b,"you":%b}' % (state, snake)
