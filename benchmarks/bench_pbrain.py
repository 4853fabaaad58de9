"""Tournaments of pbrain engines.

Set GOMOKU_PEER to the path of c-gomoku-cli to measure that as well. It has no sandbox, and keeps
its engines from match to match.
"""

import re
import shutil
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from benchmarks.harness import RUNS, peer, report, timed
from benchmarks.tournaments import engine_folder, engines, play

_INSTANT_MATCHES = 2000


def _run_peer(
    path: str, folder: Path, commands: list[str], each_pairing: int, at_once: int
) -> tuple[float, int]:
    """The seconds that its command takes, and the moves that are made."""
    sgf = folder / "peer.sgf"
    sgf.unlink(missing_ok=True)
    players = [
        word
        for number, command in enumerate(commands)
        for word in ("-engine", f"name=e{number}", f"cmd={command}")
    ]
    flags = ["-each", "tc=180/30", "-rule", 0, "-games", each_pairing, "-concurrency", at_once]
    seconds = timed(path, *players, *flags, "-sgf", sgf, cwd=folder)
    return seconds, len(re.findall(r";[BW]\[", sgf.read_text()))


def _compare(
    what: str,
    ours: Callable[[], tuple[float, int]],
    theirs: Callable[[], tuple[float, int]] | None,
) -> None:
    """Each function gives its seconds and its moves. Matches vary in length, so moves count."""
    runs = [(ours(), theirs() if theirs else None) for _ in range(RUNS)]
    seconds = median(seconds for (seconds, _), _ in runs)
    rate = median(moves / seconds for (seconds, moves), _ in runs)
    figure = f"{seconds:.2f} s, {rate:,.0f} moves a second"
    if pairs := [(own, other) for own, other in runs if other]:
        ratio = median(own[1] / own[0] / (other[1] / other[0]) for own, other in pairs)
        figure += f": {ratio:.2f} x c-gomoku-cli ({median(other[0] for _, other in pairs):.2f} s)"
    report(what, figure)


def _round_robin(folder: Path, path: str | None) -> None:
    """The whole command is timed, from its start to its end."""
    scripts = [f"./pbrain-{number}.py" for number in range(8)]
    for script in scripts:
        shutil.copy(Path(__file__).with_name("small_bot.py"), folder / script)

    def ours(reuse: bool) -> tuple[float, int]:
        entrants = [{"name": one[2:-3], "command": one, "reuse": reuse} for one in scripts]
        played = play(folder, entrants=entrants, matches_per_pairing=8, concurrency=2)
        return played.seconds, played.moves

    theirs = partial(_run_peer, path, folder, scripts, 8, 2) if path else None
    for reuse, how in ((True, "reused"), (False, "fresh processes")):
        _compare(f"224 matches of 8 Python bots, {how}", partial(ours, reuse), theirs)


def _instant_engines(folder: Path, path: str | None) -> None:
    """gamed is set up like the peer, and timed from the first match to the last."""

    def ours(at_once: int, flags: list[str]) -> tuple[float, int]:
        keys = {"ponder": True, "sandbox": False, "entrants": engines(2, reuse=True)}
        played = play(
            folder, *flags, concurrency=at_once, matches_per_pairing=_INSTANT_MATCHES, **keys
        )
        return played.playing, played.moves

    ways: list[tuple[int, list[str]]] = [(1, []), (8, [])]
    if find_spec("distributed"):
        ways.append((8, ["--cluster", "local"]))
    for at_once, flags in ways:
        commands = ["./pbrain-random"] * 2
        theirs = path and partial(_run_peer, path, folder, commands, _INSTANT_MATCHES, at_once)
        what = " ".join([f"instant engines, {at_once} at once", *flags])
        _compare(what, partial(ours, at_once, flags), theirs or None)


def run() -> None:
    path = peer("GOMOKU_PEER")
    with engine_folder() as folder:
        _round_robin(folder, path)
        _instant_engines(folder, path)
