"""Battlesnake in `gamed.positions`."""

from collections import Counter
from typing import Any, Self

from gamed.core.chance import RewindableDice
from gamed.core.game import Game
from gamed.core.position import read_json, read_settings, seat_names
from gamed.games.battlesnake.maps.catalogue import MAPS
from gamed.games.battlesnake.maps.standard import coming_trails
from gamed.games.battlesnake.position import FULL_HEALTH
from gamed.games.battlesnake.rules import Battlesnake, start
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.snakes.board import draw
from gamed.games.snakes.grid import Cell
from gamed.games.snakes.library_base import SnakePosition, check_bodies, read_cells
from gamed.util.json_types import JsonObject

_SETTINGS_BY_API_NAME = {
    "foodSpawnChance": "food_spawn_chance",
    "minimumFood": "minimum_food",
    "hazardDamagePerTurn": "hazard_damage",
    "shrinkEveryNTurns": "shrink_every",
}


class BattlesnakePosition(SnakePosition[BattlesnakeSettings, Battlesnake]):
    """A position of Battlesnake. A move is up, right, down or left."""

    GAME = Game(
        name="battlesnake",
        title="Battlesnake",
        settings=BattlesnakeSettings,
        rules=start,
        draw=draw,
    )

    @classmethod
    def parse(cls, state: JsonObject | str | bytes, **settings: Any) -> Self:
        """Read a request. Only `board.snakes` and their bodies are needed."""
        request = read_json(state)
        board, turn = request["board"], request.get("turn", 0)
        chosen = read_settings(BattlesnakeSettings, _settings_in(request) | settings)
        grid, snakes, dice = chosen.grid, board["snakes"], RewindableDice(None)
        bodies = [read_cells(grid, snake["body"], y_is_up=True) for snake in snakes]
        check_bodies(grid, [_without_stacked_tail(body) for body in bodies])
        if any(len(body) < 2 for body in bodies):
            raise ValueError(
                "a Battlesnake is at least 2 long; to stack its tail, repeat the point"
            )
        food = read_cells(grid, board.get("food") or (), y_is_up=True)
        rules = Battlesnake(chosen, bodies, food, dice.roll)
        rules.turn, rules.max_turns = turn, max(rules.max_turns, turn + 1)
        for seat, (snake, body) in enumerate(zip(snakes, bodies, strict=True)):
            rules.snakes[seat].health = max(1, snake.get("health", FULL_HEALTH))
            for move, step in grid.steps.items():
                if grid.landing[body[1] + step] == body[0]:
                    rules.facing[seat] = move
        _set_hazards(rules, board, is_own_map=_map_in(request) not in MAPS)
        names = [
            snake.get("name") or name
            for snake, name in zip(snakes, seat_names(len(snakes)), strict=True)
        ]
        position = cls(rules, chosen, names, dice)
        ids = [snake.get("id") for snake in snakes]
        if (your_id := request.get("you", {}).get("id")) is not None and your_id in ids:
            position.you = ids.index(your_id)
        return position


def _map_in(request: JsonObject) -> str:
    return request.get("game", {}).get("map") or "standard"


def _settings_in(request: JsonObject) -> JsonObject:
    """A map that gamed doesn't know is taken as the standard one, with its hazards staying put."""
    board, ruleset = request["board"], request.get("game", {}).get("ruleset", {})
    described = ruleset.get("settings", {})
    described = described | described.get("royale", {})
    found = {
        ours: described[api] for api, ours in _SETTINGS_BY_API_NAME.items() if api in described
    }
    found |= {key: board[key] for key in ("width", "height") if key in board}
    if _map_in(request) in MAPS:
        found["map"] = _map_in(request)
    return found | {"ruleset": ruleset.get("name") or "standard", "min_players": 1}


def _without_stacked_tail(body: list[Cell]) -> list[Cell]:
    length = len(body)
    while length > 1 and body[length - 1] == body[length - 2]:
        length -= 1
    return body[:length]


def _set_hazards(rules: Battlesnake, board: JsonObject, *, is_own_map: bool) -> None:
    rules.hazards = Counter(read_cells(rules.grid, board.get("hazards") or (), y_is_up=True))
    if rules.hazards or rules.turn:
        rules.safe_area = rules.safe_area.as_seen_on(rules.turn, rules.hazards)
    if rules.leaves_trails:
        rules.coming_hazards = coming_trails(rules)
    if is_own_map:
        rules.lasting_hazards = rules.hazards


POSITION = BattlesnakePosition
