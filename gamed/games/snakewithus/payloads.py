"""What a bot is sent, and how its replies are read.

One state serves bots that were written from the game's page, which read `board` and `points`, and
those written for its first server, which read `queue`, `ate_last_turn` and `stats`.
"""

from collections import deque
from collections.abc import Sequence
from itertools import compress
from typing import Any

from msgspec import Raw

from gamed.core.match import Match
from gamed.core.player import Player
from gamed.core.record import Participant, Record, Status
from gamed.core.seat import Seat
from gamed.core.table import Table
from gamed.games.snakes.grid import COMPASS, Point, rectangle
from gamed.games.snakes.position import Snake
from gamed.games.snakewithus.rules import DIRECTIONS, Snakewithus, Tally
from gamed.games.snakewithus.squares import squares
from gamed.net.json_codec import encode
from gamed.net.webhooks.calls import BadReply, BotCall, Calls, Greeting, player_id, read_direction
from gamed.util.json_types import JsonObject
from gamed.util.text import clean

_FOOD = encode({"type": "food", "id": None})
_LONGEST_IMAGE_URL = 2000
_SPELLED_OUT = dict(zip(COMPASS, DIRECTIONS, strict=True))


def _register(table: Table, client_id: str) -> bytes:
    settings: Any = table.options.settings
    board = {"width": settings.width, "height": settings.height, "num_players": len(table.waiting)}
    return encode({"game_id": table.match_id, "client_id": client_id, "board": board})


def _start(seat: Seat) -> bytes:
    return encode({"game_id": seat.match.id, "num_players": len(seat.match.seats)})


def _tick(seat: Seat) -> bytes:
    return b'%b,"client_id":%b}' % (
        seat.match.cached(_open_tick),
        encode(seat.match.record.players[seat.index].entry["id"]),
    )


def _open_tick(match: Match) -> bytes:
    """All of a tick but its `client_id` and closing brace."""
    notes = [seat.note for seat in match.seats]
    return encode(_position(match.id, match.record.players, match.rules, notes))[:-1]


def _end(seat: Seat) -> bytes:
    return encode({"game_id": seat.match.id})


def _read_register(reply: JsonObject) -> Greeting:
    name, image = reply.get("name"), reply.get("head_img_url")
    if not isinstance(name, str):
        raise BadReply('the reply should have a name in quotes, as in {"name": "Franky"}')
    usable = isinstance(image, str) and len(image) <= _LONGEST_IMAGE_URL
    return Greeting(name, {"head_img_url": clean(str(image), _LONGEST_IMAGE_URL) if usable else ""})


def _gathering(table: Table) -> bytes:
    settings: Any = table.options.settings
    board = squares(rectangle(settings.width, settings.height, DIRECTIONS)).board({})
    snakes = [
        _snake(player_id(player.entry, seat), player, Snake(deque()), Tally(), [], 0, "")
        for seat, player in enumerate(table.waiting)
    ]
    return encode(_state(table.match_id, 0, board, snakes) | {"status": "waiting"})


def _recorded(record: Record, rules: Snakewithus) -> bytes:
    state = _position(record.id, record.players, rules, _last_notes(record, rules.turn))
    state |= {"game_over": record.status is not Status.LIVE, "status": record.status}
    if record.status is Status.FINISHED:
        for snake, player in zip(state["snakes"], record.players, strict=True):
            snake |= {"rank": player.rank, "reason": player.reason, "detail": player.detail}
    return encode(state)


def _last_notes(record: Record, turns: int) -> list[str]:
    """What each seat said with its last move in the first so many turns."""
    log = record.log
    played = log.ends[turns - 1] if turns and log.notes else 0
    last = dict(compress(zip(log.seats, range(played), strict=False), log.moves))
    return [log.notes.get(last.get(seat, -1), "") for seat in range(len(record.players))]


def _position(
    match_id: str, players: Sequence[Participant], rules: Snakewithus, notes: Sequence[str]
) -> JsonObject:
    layout = squares(rules.grid)
    objects = dict.fromkeys(rules.food, _FOOD)
    snakes = []
    for seat, snake in enumerate(rules.snakes):
        player, body = players[seat], snake.body
        snake_id = player_id(player.entry, seat)
        if not snake.cause:
            quoted = encode(snake_id)
            objects |= dict.fromkeys(body, b'{"type":"snake","id":%b}' % quoted)
            objects[body[0]] = b'{"type":"snake_head","id":%b}' % quoted
        life = snake.died - 1 if snake.cause else rules.turn
        queue = layout.points(reversed(body))
        snakes.append(
            _snake(snake_id, player, snake, rules.tallies[seat], queue, life, notes[seat])
        )
    return _state(match_id, rules.turn, layout.board(objects), snakes)


def _state(match_id: str, turn: int, board: bytes, snakes: list[JsonObject]) -> JsonObject:
    return {
        "id": match_id,
        "game_id": match_id,
        "turn_num": turn,
        "game_over": False,
        "snakes": snakes,
        "board": Raw(board),
    }


def _snake(
    snake_id: str,
    player: Participant | Player,
    snake: Snake,
    tally: Tally,
    queue: list[Point],
    life: int,
    message: str,
) -> JsonObject:
    return {
        "id": snake_id,
        "name": player.name,
        "status": "dead" if snake.cause else "alive",
        "last_move": tally.last_move,
        "facing": tally.last_move or "n",
        "message": message,
        "points": {"kills": tally.kills, "food": tally.food},
        "head_img_url": player.entry.get("head_img_url", "") if player.entry else "",
        "queue": queue,
        "ate_last_turn": snake.growing,
        "stats": {"kills": tally.kills, "food": tally.food, "life": life},
    }


CALLS = Calls(
    greeting=BotCall("register", _register),
    start=BotCall("start", _start),
    move=BotCall("tick", _tick),
    end=BotCall("end", _end),
    read_greeting=_read_register,
    read_move=lambda reply: (read_direction(reply, DIRECTIONS), reply.get("message")),
    typed_greeting=lambda text: {"name": text},
    typed_move=lambda text: {"move": _SPELLED_OUT.get(text.lower(), text)},
    other_move_path="tick/{id}",
    ends_early=lambda seat: seat.index not in seat.match.rules.living,
    gathering=_gathering,
    state=_recorded,
    options=("width", "height"),
    default=True,
)
