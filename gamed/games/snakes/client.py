"""The house bot as an outside client of a webhook game's line port."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from gamed.core.steps import complete
from gamed.games.snakes.house import think
from gamed.games.snakes.position import Position
from gamed.net.webhooks.calls import Calls
from gamed.util.json_types import JsonObject


@dataclass
class SnakeClient:
    """Plays Snakewithus or Battlesnake on the line port, for `gamed bot`."""

    calls: Calls
    read_position: Callable[[JsonObject], tuple[Position, int]]
    """Reads a move call's body into a position of the living snakes, and this bot's seat in it."""
    name: str
    rng: Random = field(default_factory=Random)

    def opening(self) -> list[str]:
        return []

    def reply(self, line: str) -> list[str]:
        call = json.loads(line) if line.startswith("{") else {}
        if self.calls.greeting.name in call:
            return [json.dumps(self.calls.typed_greeting(self.name))]
        if body := call.get(self.calls.move.name):
            position, seat = self.read_position(body)
            return [json.dumps({"move": complete(think(position, seat, self.rng))})]
        return []
