"""The JSON that a Snakewithus bot is sent, and how its replies are read.

One state serves two kinds of bot. Those that were written from the game's page read `board` and
`points`. Those that were written for its first server read `queue`, `ate_last_turn` and `stats`.
"""

from collections import deque
from collections.abc import Sequence
from itertools import compress

from msgspec import Raw

from gamed.core.player import Player
from gamed.core.record import Participant, Record, Status
from gamed.core.seat import MatchView, Seat
from gamed.core.table import Table
from gamed.games.snakes.grid import COMPASS, Point, rectangle
from gamed.games.snakes.position import Snake
from gamed.games.snakewithus.board_encoder import board_encoder
from gamed.games.snakewithus.rules import DIRECTIONS, SnakeStats, Snakewithus
from gamed.games.snakewithus.settings import SnakewithusSettings
from gamed.net.json_codec import encode
from gamed.net.webhooks.calls import BadReply, BotCall, Calls, Greeting, player_id, read_direction
from gamed.util.json_types import JsonObject
from gamed.util.text import clean

SnakewithusSeat = Seat[SnakewithusSettings, Snakewithus]

_FOOD = encode({"type": "food", "id": None})
_LONGEST_IMAGE_URL = 2000
_MOVE_OF_WORD = dict(zip(COMPASS, DIRECTIONS, strict=True))


def _settings_of(table: Table) -> SnakewithusSettings:
    settings = table.options.settings
    assert isinstance(settings, SnakewithusSettings)
    return settings


def _register_body(table: Table, client_id: str) -> bytes:
    settings = _settings_of(table)
    board = {"width": settings.width, "height": settings.height, "num_players": len(table.waiting)}
    return encode({"game_id": table.match_id, "client_id": client_id, "board": board})


def _start_body(seat: SnakewithusSeat) -> bytes:
    return encode({"game_id": seat.match.id, "num_players": len(seat.match.seats)})


def _tick_body(seat: SnakewithusSeat) -> bytes:
    return b'%b,"client_id":%b}' % (
        seat.match.cached(_shared_part_of_tick),
        encode(seat.match.record.players[seat.index].entry["id"]),
    )


def _shared_part_of_tick(match: MatchView[SnakewithusSettings, Snakewithus]) -> bytes:
    """All of a tick but its `client_id` and closing brace."""
    notes = [seat.note for seat in match.seats]
    return encode(_position_state(match.id, match.record.players, match.rules, notes))[:-1]


def _end_body(seat: SnakewithusSeat) -> bytes:
    return encode({"game_id": seat.match.id})


def _read_register_reply(reply: JsonObject) -> Greeting:
    name, image = reply.get("name"), reply.get("head_img_url")
    if not isinstance(name, str):
        raise BadReply('the reply should have a name in quotes, as in {"name": "Franky"}')
    if not isinstance(image, str) or len(image) > _LONGEST_IMAGE_URL:
        image = ""
    return Greeting(name, {"head_img_url": clean(image, _LONGEST_IMAGE_URL)})


def _waiting_state(table: Table) -> bytes:
    """What the lobby shows before the start: an empty board, and snakes that have no bodies."""
    settings = _settings_of(table)
    board = board_encoder(rectangle(settings.width, settings.height, DIRECTIONS)).encode({})
    snakes = [
        _describe_snake(
            player_id(player.entry, seat), player, Snake(deque()), SnakeStats(), [], 0, ""
        )
        for seat, player in enumerate(table.waiting)
    ]
    return encode(_state(table.match_id, 0, board, snakes) | {"status": "waiting"})


def _recorded_state(record: Record, rules: Snakewithus) -> bytes:
    """What the lobby shows of a match that has started, with the result once there is one."""
    state = _position_state(record.id, record.players, rules, _last_notes(record, rules.turn))
    state |= {"game_over": record.status is not Status.LIVE, "status": record.status}
    if record.status is Status.FINISHED:
        for snake, player in zip(state["snakes"], record.players, strict=True):
            snake |= {"rank": player.rank, "reason": player.reason, "detail": player.detail}
    return encode(state)


def _last_notes(record: Record, turns: int) -> list[str]:
    """What each seat said with the last move that it made in the first `turns` turns."""
    log = record.log
    notes = [""] * len(record.players)
    if turns and log.notes:
        answers = zip(log.seats, range(log.ends[turns - 1]), strict=False)
        # This leaves out missed moves. A later answer of a seat replaces its earlier ones.
        last_answers = dict(compress(answers, log.moves))
        for seat, index in last_answers.items():
            notes[seat] = log.notes.get(index, "")
    return notes


def _position_state(
    match_id: str, players: Sequence[Participant], rules: Snakewithus, notes: Sequence[str]
) -> JsonObject:
    encoder = board_encoder(rules.grid)
    objects = dict.fromkeys(rules.food, _FOOD)
    snakes = []
    for seat, snake in enumerate(rules.snakes):
        player, body = players[seat], snake.body
        snake_id = player_id(player.entry, seat)
        if not snake.cause:
            quoted = encode(snake_id)
            objects |= dict.fromkeys(body, b'{"type":"snake","id":%b}' % quoted)
            objects[body[0]] = b'{"type":"snake_head","id":%b}' % quoted
        turns_lived = snake.death_turn - 1 if snake.cause else rules.turn
        queue = encoder.points(reversed(body))
        snakes.append(
            _describe_snake(
                snake_id, player, snake, rules.stats[seat], queue, turns_lived, notes[seat]
            )
        )
    return _state(match_id, rules.turn, encoder.encode(objects), snakes)


def _state(match_id: str, turn: int, board: bytes, snakes: list[JsonObject]) -> JsonObject:
    return {
        "id": match_id,
        "game_id": match_id,
        "turn_num": turn,
        "game_over": False,
        "snakes": snakes,
        "board": Raw(board),
    }


def _describe_snake(
    snake_id: str,
    player: Participant | Player,
    snake: Snake,
    stats: SnakeStats,
    queue: list[Point],
    turns_lived: int,
    message: str,
) -> JsonObject:
    return {
        "id": snake_id,
        "name": player.name,
        "status": "dead" if snake.cause else "alive",
        "last_move": stats.last_move,
        "facing": stats.last_move or "n",
        "message": message,
        "points": {"kills": stats.kills, "food": stats.food},
        "head_img_url": player.entry.get("head_img_url", "") if player.entry else "",
        "queue": queue,
        "ate_last_turn": snake.growing,
        "stats": {"kills": stats.kills, "food": stats.food, "life": turns_lived},
    }


CALLS: Calls[SnakewithusSettings, Snakewithus] = Calls(
    greeting=BotCall("register", _register_body),
    start=BotCall("start", _start_body),
    move=BotCall("tick", _tick_body),
    end=BotCall("end", _end_body),
    read_greeting=_read_register_reply,
    read_move=lambda reply: (read_direction(reply, DIRECTIONS), reply.get("message")),
    typed_greeting=lambda text: {"name": text},
    typed_move=lambda text: {"move": _MOVE_OF_WORD.get(text.lower(), text)},
    other_move_path="tick/{id}",
    ends_early=lambda seat: seat.index not in seat.match.rules.living,
    gathering=_waiting_state,
    state=_recorded_state,
    options=("width", "height"),
    default=True,
)
