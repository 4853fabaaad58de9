"""The daemon's CPU time for a move of Glisser, on the usual board and on a very large one."""

from functools import partial
from random import Random

from benchmarks.harness import Bot, report_cpu_for_a_move
from gamed.games.glisser.notation import BoardObject, Layout, write_board
from gamed.games.glisser.rules import Glisser
from gamed.games.glisser.settings import GlisserSettings

Script = dict[bytes, list[bytes]]


def _script(settings: GlisserSettings) -> Script:
    """Each team's lines in one match of random moves."""
    rules, rng = Glisser(settings), Random(1)
    script: Script = {letter.encode(): [] for letter in rules.letters}
    while not rules.over:
        move = rng.choice(rules.view()["legal"])["move"]
        script[rules.letters[rules.mover].encode()].append(f"SEND_MOVE {move}\n".encode())
        rules.play({rules.mover: move})
    return script


def _large_board() -> str:
    """100 by 100, with 50 pieces and 50 blocks for each team, which leaves room for long slides."""
    cells = Random(1).sample([(y, x) for y in range(1, 99) for x in range(100)], 200)
    objects = [BoardObject(0, 50, "goal", "A", "D"), BoardObject(99, 50, "goal", "D", "U")]
    objects += [
        BoardObject(y, x, "piece" if number < 100 else "block", "AD"[number % 2])
        for number, (y, x) in enumerate(cells)
    ]
    return write_board(Layout(100, 100, tuple(sorted(objects))))


class ScriptedGlisser(Bot):
    def __init__(self, script: Script, number: int) -> None:
        super().__init__(number)
        self.script = script
        self.opening = b"/name bot%d\nCONNECT\n" % number

    def reply(self, line: bytes) -> bytes | None:
        if line.startswith(b"TURN_START"):
            self.moves += 1
            return next(self.lines)
        if line.startswith(b"SET_TEAM"):
            self.lines = iter(self.script[line[-1:]])
        elif line.startswith(b"RESPONSE"):
            assert line == b"RESPONSE 1", line
        return None


def run() -> None:
    for what, settings, connections in (
        ("Glisser", {}, 10),
        ("Glisser", {}, 2000),
        ("Glisser, 100 by 100", {"board": _large_board()}, 10),
    ):
        bot = partial(ScriptedGlisser, _script(GlisserSettings.model_validate(settings)))
        report_cpu_for_a_move(what, {"game": "glisser"} | settings, bot, connections)
