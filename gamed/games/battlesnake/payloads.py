"""What a bot is sent, how its replies are read, and what the lobby shows."""

from weakref import WeakKeyDictionary

from msgspec.json import decode

from gamed.core.match import Match
from gamed.core.record import Record, Status
from gamed.core.seat import Seat
from gamed.core.table import Table
from gamed.games.battlesnake.grid import DIRECTIONS
from gamed.games.battlesnake.rules import Battlesnake
from gamed.games.battlesnake.state import LOOKS, States, describe_game, describe_snake, with_you
from gamed.net.json_codec import encode
from gamed.net.webhooks.calls import BadReply, BotCall, Calls, Greeting, read_direction
from gamed.util.json_types import JsonObject
from gamed.util.text import NAME_LENGTH, clean

_INITIALS = {direction[0]: direction for direction in DIRECTIONS}

_states: WeakKeyDictionary[Match, States] = WeakKeyDictionary()


def _states_of(match: Match) -> States:
    return _states.get(match) or _states.setdefault(match, States(match.record))


def _position(match: Match) -> tuple[bytes, dict[int, bytes]]:
    return _states_of(match).write(match.rules)


def _move(seat: Seat) -> bytes:
    state, snakes = seat.match.cached(_position)
    return with_you(state, snakes[seat.index])


def _end(seat: Seat) -> bytes:
    return _states_of(seat.match).request(seat.match.rules, seat.index)


def _read_info(reply: JsonObject) -> Greeting:
    if reply.get("apiversion") not in ("1", 1):
        raise BadReply('the reply should give the API\'s version, as in {"apiversion": "1"}')
    entry = {}
    for key, usual in ({"author": "", "version": ""} | LOOKS).items():
        text = reply.get(key)
        entry[key] = (clean(text, NAME_LENGTH) if type(text) is str else "") or usual
    return Greeting(entry["author"] or "snake", entry)


def _gathering(table: Table) -> bytes:
    settings = table.options.settings.model_dump(mode="json")
    size = {"height": settings["height"], "width": settings["width"]}
    state = {
        "game": describe_game(table.match_id, settings, table.options.origin),
        "turn": 0,
        "board": size | {"food": [], "hazards": [], "snakes": []},
        "snakes": [describe_snake(player, seat) for seat, player in enumerate(table.waiting)],
    }
    return encode({"id": table.match_id, "status": "waiting", "game_over": False} | state)


def _recorded(record: Record, rules: Battlesnake) -> bytes:
    state, written = States(record).write(rules, range(len(record.players)))
    snakes = []
    for seat, player in enumerate(record.players):
        snake = decode(written[seat]) | {"status": "alive" if seat in rules.living else "dead"}
        if record.status is Status.FINISHED:
            snake |= {"rank": player.rank, "reason": player.reason, "detail": player.detail}
        snakes.append(snake)
    about = {"id": record.id, "status": record.status, "game_over": record.status != Status.LIVE}
    return encode(about | decode(state + b"}") | {"snakes": snakes})


CALLS = Calls(
    greeting=BotCall("info", lambda table, snake_id: b"{}", path="", method="GET"),
    start=BotCall("start", _move),
    move=BotCall("move", _move),
    end=BotCall("end", _end),
    read_greeting=_read_info,
    read_move=lambda reply: (read_direction(reply, DIRECTIONS), reply.get("shout")),
    typed_greeting=lambda text: {"apiversion": "1", "author": text},
    typed_move=lambda text: {"move": _INITIALS.get(text.lower(), text)},
    survives_a_miss=True,
    gathering=_gathering,
    state=_recorded,
    options=("width", "height"),
)
