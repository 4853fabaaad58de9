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
    calls: Calls
    read: Callable[[JsonObject], tuple[Position, int]]
    """From a move's body: the position, with only its living snakes, and which is this bot."""
    name: str
    rng: Random = field(default_factory=Random)

    def opening(self) -> list[str]:
        return []

    def reply(self, line: str) -> list[str]:
        call = json.loads(line) if line.startswith("{") else {}
        if self.calls.greeting.name in call:
            return [json.dumps(self.calls.typed_greeting(self.name))]
        if body := call.get(self.calls.move.name):
            return [json.dumps({"move": complete(think(*self.read(body), self.rng))})]
        return []
