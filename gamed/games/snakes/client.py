"""The house bot as an outside client of a webhook game's line port."""

import json
from dataclasses import dataclass, field
from random import Random

from gamed.core.position import Position
from gamed.core.settings import Settings
from gamed.core.steps import complete
from gamed.games.snakes.house import think
from gamed.games.snakes.position import SnakeRules
from gamed.net.webhooks.calls import Calls


@dataclass
class SnakeClient:
    """Plays Snakewithus or Battlesnake on the line port, for `gamed bot`."""

    calls: Calls
    position_class: type[Position[Settings, SnakeRules]]
    name: str
    rng: Random = field(default_factory=Random)

    def opening(self) -> list[str]:
        return []

    def reply(self, line: str) -> list[str]:
        call = json.loads(line) if line.startswith("{") else {}
        if self.calls.greeting.name in call:
            return [json.dumps(self.calls.typed_greeting(self.name))]
        if body := call.get(self.calls.move.name):
            position = self.position_class.parse(body)
            assert position.you is not None
            return [json.dumps({"move": complete(think(position.rules, position.you, self.rng))})]
        return []
