"""The house bot as an outside client of Sirpent's port."""

import json
from random import Random

from gamed.core.steps import complete
from gamed.games.sirpent.library import SirpentPosition
from gamed.games.snakes.house import think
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
                self._grid = grid
            case {"round": {"round": state}} if self._name in state["snakes"]:
                return [json.dumps({"move": {"direction": self._choose(state)}})]
        return []

    def _choose(self, state: JsonObject) -> str:
        position = SirpentPosition.parse(state, grid=self._grid)
        return complete(think(position.rules, position.names.index(self._name), self._rng))
