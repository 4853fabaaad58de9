"""The house bot as an outside client of Sirpent's port."""

import json
from random import Random

from gamed.core.steps import complete
from gamed.games.sirpent.settings import GridSettings
from gamed.games.snakes.house import think
from gamed.games.snakes.position import Position
from gamed.util.json_types import JsonObject


class SirpentClient:
    """Registers as a player and answers each round, for `gamed bot`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._rng = Random()

    def opening(self) -> list[str]:
        return [json.dumps({"register": {"desired_name": self._name, "kind": "player"}})]

    def reply(self, line: str) -> list[str]:
        if line.startswith("#"):
            return []
        match json.loads(line):
            case {"welcome": {"name": name}}:
                self._name = name
            case {"game": {"game": {"grid": grid}}}:
                self._grid = GridSettings.model_validate(grid).build()
            case {"round": {"round": state}} if self._name in state["snakes"]:
                return [json.dumps({"move": {"direction": self._choose(state)}})]
        return []

    def _choose(self, state: JsonObject) -> str:
        grid, snakes = self._grid, state["snakes"]
        bodies = ([grid.cell(**point) for point in snake["segments"]] for snake in snakes.values())
        position = Position(grid, bodies, max_turns=1)
        position.food = dict.fromkeys(grid.cell(**point) for point in state["food"])
        return complete(think(position, list(snakes).index(self._name), self._rng))
