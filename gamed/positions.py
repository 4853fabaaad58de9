"""The referee's own rules as a library, for bots that search and for their tests.

    from gamed import positions

    position = positions.start("gomoku", size=9)
    position.play("4,4")
    print(position, position.legal_moves(1))

docs/library.md is its manual, and `Position` has the methods. Importing this loads no Twisted.
"""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from itertools import groupby
from json import JSONDecodeError
from random import Random
from typing import Any

from gamed import games
from gamed.core.chance import RecordedDice, RewindableDice
from gamed.core.game import HouseLevel
from gamed.core.position import Position, read_json, read_settings, seat_names
from gamed.core.rules import Move, Standing
from gamed.core.settings import Settings
from gamed.core.steps import complete
from gamed.util.json_types import JsonObject, JsonValue
from gamed.util.wording import nearest

__all__ = ["Position", "Standing", "from_record", "house_move", "parse", "start"]

_LUCK_IS_SECRET = "the luck of this match is secret until it has been played to its end"
_NO_DRAWS = "the record lacks the draws of its start position; export or fetch it again"


def start(
    game: str,
    players: int | Sequence[str] | None = None,
    seed: int | str | None = None,
    **settings: Any,
) -> Position:
    """The first position of a match. `players` is how many there are, or their names.

    The settings are those of an arena. With a seed, the luck is that of an arena's match of that
    seed. Raises ValueError if the game or a setting is wrong.
    """
    count = players if players is None or isinstance(players, int) else len(players)
    chosen = _settings_for(game, count, settings)
    count = chosen.seats()[0] if count is None else count
    names = seat_names(count) if players is None or isinstance(players, int) else players
    dice = RewindableDice(None if seed is None else int(seed))
    return _first_position(game, chosen, names, [None] * count, dice)


def from_record(record: JsonObject | str | bytes, turn: int | None = None) -> Position:
    """The position after this many turns of a match, or after all of them.

    `record` is a line of `gamed export`, or the answer of `/api/matches/<id>`. Playing on from the
    position meets the match's own luck, and `undo` goes back through its turns.
    """
    try:
        match = read_json(record)
        return _replay(match, match["turns"] if turn is None else turn)
    except (LookupError, TypeError, AttributeError, JSONDecodeError) as error:
        raise ValueError(
            f"that isn't a match with its moves, as one line of gamed export has it ({error!r})"
        ) from None


def parse(game: str, state: Any, **settings: Any) -> Position:
    """The position that a bot has been told of. Give any settings that the state leaves out.

    | gomoku      | The moves so far: "7,7 8,8", ["7,7", "8,8"] or [(7, 7), (8, 8)].       |
    | glisser     | The board of SET_BOARD. Add `mover` (a team or a seat) and `turn`.     |
    | battlesnake | A request, as a dict or as JSON.                                       |
    | snakewithus | The body of a tick.                                                    |
    | sirpent     | A round. Add `grid` from the game message, and your name as `you`.     |

    Raises ValueError if that is no position.
    """
    try:
        return _position_class(game).parse(state, **settings)
    except KeyError as error:
        raise ValueError(f"that state of {game} has no {error}") from None
    except (IndexError, TypeError, AttributeError) as error:
        raise ValueError(f"that isn't what a bot of {game} is told: {error}") from None


def house_move(
    position: Position, seat: int, level: str = "medium", rng: Random | None = None
) -> Move:
    """The move of a house bot: easy, medium or hard. A hand-in's sandbox has no house bots."""
    if seat not in position.movers():
        raise ValueError(f"seat {seat} is not to move")
    if position.game not in games.names():
        raise NotImplementedError("a hand-in can't use the house bots, which are its baselines")
    if level not in list(HouseLevel):
        raise ValueError(f"there is no level {level}; {nearest(level, HouseLevel)}")
    game = games.load(position.game)
    think = game.house_levels.get(HouseLevel(level), game.think)
    if not think:
        raise NotImplementedError(f"{game.title} has no house bot")
    return complete(think(position.rules, seat, rng or Random()))


@cache
def _position_class(name: str) -> type[Position]:
    """Only a game from another package may load Twisted."""
    own = games.folders_with("library.py")
    if name.lower() in own:
        kind: type[Position] = import_module(f"gamed.games.{name.lower()}.library").POSITION
        return kind
    others = [other for other in games.names() if other not in games.folders_with("game.py")]
    if name.lower() in others:
        return type("Position", (Position,), {"GAME": games.load(name.lower())})
    raise ValueError(f"the library has no game called {name}; {nearest(name, [*own, *others])}")


def _settings_for(game: str, count: int | None, given: JsonObject) -> Settings:
    model = _position_class(game).GAME.settings
    settings = read_settings(model, given if count is None else given | model.for_table_of(count))
    fewest, most = settings.seats()
    if count is not None and not fewest <= count <= most:
        allowed = fewest if fewest == most else f"{fewest} to {most}"
        raise ValueError(f"players: {game} is for {allowed}, and not for {count}")
    return settings


def _first_position(
    game: str,
    settings: Settings,
    names: Sequence[str],
    entries: Sequence[JsonValue],
    dice: RewindableDice,
) -> Position:
    kind = _position_class(game)
    return kind(kind.GAME.rules(settings, entries, dice.roll), settings, names, dice)


def _replay(match: JsonObject, turns: int) -> Position:
    if not 0 <= turns <= match["turns"]:
        raise ValueError(f"turn should be from 0 to {match['turns']}, and is {turns}")
    if match.get("pruned"):
        raise ValueError("the moves of this match were pruned")
    names = [player["name"] for player in match["players"]]
    settings = read_settings(_position_class(match["game"]).GAME.settings, match["settings"])
    entries = match.get("entries") or [None] * len(names)
    seed = None if match["seed"] is None else int(match["seed"])
    if seed is not None and not match.get("tournament"):
        position = _first_position(match["game"], settings, names, entries, RewindableDice(seed))
    else:
        # A tournament's start position has a seed of its own, which is never shown.
        dice = RecordedDice(
            match.get("draws") or (), _LUCK_IS_SECRET if seed is None else _NO_DRAWS
        )
        position = _first_position(match["game"], settings, names, entries, dice)
        if seed is not None:
            position = position.copy(seed)
    for number, answers in groupby(match["moves"], lambda answer: answer["turn"]):
        if number > turns:
            break
        try:
            position.play({answer["seat"]: answer["move"] for answer in answers})
        except ValueError as error:
            raise ValueError(f"turn {number} of the record: {error}") from None
    return position.copy() if seed is None else position
