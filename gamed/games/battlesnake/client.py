"""The house bot as an outside client of Battlesnake's line port."""

from collections import Counter
from functools import partial

from gamed.games.battlesnake.grid import battlesnake_grid
from gamed.games.battlesnake.maps.catalogue import MAPS
from gamed.games.battlesnake.payloads import CALLS
from gamed.games.battlesnake.rulesets import RULESETS
from gamed.games.snakes.client import SnakeClient
from gamed.games.snakes.position import Position
from gamed.util.json_types import JsonObject


def _read_position(state: JsonObject) -> tuple[Position, int]:
    board, you = state["board"], state["you"]
    described = state["game"]["ruleset"]
    ruleset, snakes = RULESETS[described["name"]], board["snakes"]
    grid = battlesnake_grid(board["width"], board["height"], ruleset.wraps)
    bodies = ([grid.cell_from_api(**point) for point in snake["body"]] for snake in snakes)
    position = Position(grid, bodies, max_turns=1)
    position.food = dict.fromkeys(grid.cell_from_api(**point) for point in board["food"])
    seat = [snake["id"] for snake in snakes].index(you["id"])
    position.hazards = Counter(grid.cell_from_api(**point) for point in board["hazards"])
    position.hazard_damage = described["settings"]["hazardDamagePerTurn"]
    position.tails_stay = ruleset.tails_stay
    position.leaves_trails = MAPS.get(state["game"]["map"], MAPS["standard"]).leaves_trails
    position.last_snake_plays_on = ruleset.last_snake_plays_on
    position.has_health = True
    position.snakes[seat].health = you["health"]
    return position, seat


make_client = partial(SnakeClient, CALLS, _read_position)
