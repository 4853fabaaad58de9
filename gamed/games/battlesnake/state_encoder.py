"""Writes a match's positions as the JSON that Battlesnake bots read.

This runs on every turn of every match, so all that can't change is encoded once: the game, each
snake's name and customizations, and each point of the board. Hazards are encoded when they change.
The pieces are joined as bytes.

Each bot gets the same state with its own snake added under the key `you`. So the state is written
once without its closing brace, and `with_you` completes it for each bot.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from gamed import __version__
from gamed.core.player import Player
from gamed.core.record import TICKS_PER_SECOND, Log, Origin, Participant, Reason, Record
from gamed.games.battlesnake.grid import BattlesnakeGrid, battlesnake_grid
from gamed.games.battlesnake.settings import DEFAULT_MOVE_TIME, BattlesnakeSettings
from gamed.games.snakes.position import Hazards, Snake, SnakeRules
from gamed.net.json_codec import encode
from gamed.net.webhooks.calls import player_id
from gamed.util.json_types import JsonObject

DEFAULT_CUSTOMIZATIONS = {"color": "#888888", "head": "default", "tail": "default"}
"""A snake's `customizations`, and what it gets for any that it doesn't choose."""

_TICKS_PER_MS = TICKS_PER_SECOND // 1000
_SNAKE_TEMPLATE = b'%b,"health":%d,"body":[%b],"head":%b,"length":%d,"latency":"%d","shout":%b}'
_STATE_TEMPLATE = b'{"game":%b,"turn":%d,"board":{%b,"food":[%b],"hazards":[%b],"snakes":[%b]}'
_SQUAD_FLAGS = ("allowBodyCollisions", "sharedElimination", "sharedHealth", "sharedLength")


def describe_game(match_id: str, settings: BattlesnakeSettings, origin: Origin) -> JsonObject:
    """The API's `game` object.

    Bots plan their thinking by `timeout`, so when there is no limit they are given the default.
    """
    return {
        "id": match_id,
        "ruleset": {
            "name": settings.ruleset,
            "version": f"gamed-{__version__}",
            "settings": {
                "foodSpawnChance": settings.food_spawn_chance,
                "minimumFood": settings.minimum_food,
                "hazardDamagePerTurn": settings.hazard_damage,
                "hazardMap": "",
                "hazardMapAuthor": "",
                "royale": {"shrinkEveryNTurns": settings.shrink_every},
                "squad": dict.fromkeys(_SQUAD_FLAGS, False),
            },
        },
        "map": settings.game_map.name,
        "timeout": max(1, round((settings.move_time or DEFAULT_MOVE_TIME) * 1000)),
        "source": {Origin.QUEUE: "arena", Origin.TOURNAMENT: "tournament"}.get(origin, "custom"),
    }


def describe_snake(player: Participant | Player, seat: int) -> JsonObject:
    """What is known of a snake before it is on the board."""
    entry: JsonObject = player.entry or {}
    return {
        "id": player_id(player.entry, seat),
        "name": player.name,
        "squad": "",
        "customizations": {
            key: entry.get(key, default) for key, default in DEFAULT_CUSTOMIZATIONS.items()
        },
    }


@lru_cache(maxsize=16)
def _encoded_points(grid: BattlesnakeGrid) -> list[bytes]:
    """By cell, its JSON. That includes the wall, where a dead snake's head may be."""
    return [b'{"x":%d,"y":%d}' % grid.api_point(cell) for cell in range(len(grid.inside))]


class StateEncoder:
    """Encodes the positions of one match, which must be given in the order they were played."""

    def __init__(self, record: Record) -> None:
        settings = BattlesnakeSettings.model_validate(record.settings)
        game = describe_game(record.id, settings, record.origin)
        self.game = encode(game)
        self._timeout: int = game["timeout"]
        self._has_time_limit = bool(settings.move_time) and record.origin is not Origin.PRACTICE
        self._size = b'"height":%d,"width":%d' % (settings.height, settings.width)
        self._points = _encoded_points(battlesnake_grid(settings.width, settings.height))
        self._snake_prefixes = [
            encode(describe_snake(player, seat))[:-1] for seat, player in enumerate(record.players)
        ]
        """By seat, the JSON of the fields that never change, with no closing brace."""
        self._log: Log = record.log
        self._last_answers: dict[int, int] = {}
        """By seat, where its last answer is in the log."""
        self._answers_read = 0
        self._hazards: Hazards = {}
        self._encoded_hazards = b""

    def encode_position(
        self, position: SnakeRules, extra_seats: Sequence[int] = ()
    ) -> tuple[bytes, dict[int, bytes]]:
        """Return the state with no `you` or closing brace, and each snake's JSON by seat.

        The snakes are the living ones, and any dead ones in `extra_seats`.
        """
        log, points = self._log, self._points
        answers_played = log.ends[position.turn - 1] if position.turn else 0
        for index in range(self._answers_read, answers_played):
            self._last_answers[log.seats[index]] = index
        self._answers_read = answers_played
        snakes = {seat: self._encode_snake(seat, snake) for seat, snake in position.living.items()}
        food = b",".join([points[cell] for cell in position.food])
        living = b",".join(snakes.values())
        for seat in extra_seats:
            if seat not in snakes:
                snakes[seat] = self._encode_snake(seat, position.snakes[seat])
        if position.hazards is not self._hazards:
            self._encode_hazards(position.hazards)
        fields = (self.game, position.turn, self._size, food, self._encoded_hazards, living)
        return _STATE_TEMPLATE % fields, snakes

    def encode_request(self, position: SnakeRules, seat: int) -> bytes:
        """The whole body that this seat is sent, even if its snake is dead."""
        state, snakes = self.encode_position(position, [seat])
        return with_you(state, snakes[seat])

    def _encode_hazards(self, hazards: Hazards) -> None:
        """The API repeats a point for each hazard that is stacked on it."""
        stacks = [(self._points[cell] + b",") * count for cell, count in hazards.items()]
        self._hazards, self._encoded_hazards = hazards, b"".join(stacks)[:-1]

    def _encode_snake(self, seat: int, snake: Snake) -> bytes:
        log, latency, shout = self._log, 0, b'""'
        index = self._last_answers.get(seat)
        if index is not None:
            latency = log.ticks[index] // _TICKS_PER_MS
            # A latency equal to `timeout` tells a bot that it timed out. A move that was accepted
            # during the grace period took longer, so it is reported as just under the limit.
            if index in log.faults and log.faults[index] is Reason.TIMEOUT:
                latency = self._timeout
            elif latency >= self._timeout and self._has_time_limit:
                latency = self._timeout - 1
            if index in log.notes:
                shout = encode(log.notes[index])
        body = itemgetter(*snake.body)(self._points)
        prefix = self._snake_prefixes[seat]
        return _SNAKE_TEMPLATE % (
            prefix,
            snake.health,
            b",".join(body),
            body[0],
            len(body),
            latency,
            shout,
        )


def with_you(state: bytes, snake: bytes) -> bytes:
    """Complete a state from `encode_position` for the bot that owns this snake."""
    return b'%b,"you":%b}' % (state, snake)
