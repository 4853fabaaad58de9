"""Running tournaments between the engines of engine.c, for the benchmarks that need them."""

import json
import sqlite3
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.harness import BIN, timed


class Played(NamedTuple):
    """The measurements of one tournament, and the folder of its results."""

    seconds: float
    """How long the whole command took."""
    playing: float
    """The seconds from the start of the first match to the end of the last."""
    matches: int
    moves: int
    timeouts: int
    folder: Path


@contextmanager
def engine_folder() -> Iterator[Path]:
    """A folder with the compiled engine in it."""
    with TemporaryDirectory() as scratch:
        source = Path(__file__).with_name("engine.c")
        subprocess.run(["cc", "-O2", "-o", f"{scratch}/pbrain-random", source], check=True)
        yield Path(scratch)


def engines(count: int, effort: int = 0, **keys: Any) -> list[dict[str, Any]]:
    """Entrants that compute for `effort` microseconds a move, or sleep if it is negative."""
    command = ["./pbrain-random", str(effort)]
    return [{"name": f"e{number}", "command": command} | keys for number in range(count)]


def play(
    folder: Path, *flags: str, settings: Any = None, prefix: Sequence[Any] = (), **keys: Any
) -> Played:
    """Write a tournament file with these keys, and run it with these flags."""
    name = f"cup{len(list(folder.glob('*.yaml')))}"
    usual = {"protocol": "pbrain", "rule": "freestyle"}
    tournament = {"game": "gomoku", "settings": usual | (settings or {}), "openings": "none"} | keys
    (folder / f"{name}.yaml").write_text(json.dumps(tournament))
    seconds = timed(*prefix, BIN / "gamed", "tournament", "run", folder / f"{name}.yaml", *flags)
    results = folder / f"{name}-results"
    with closing(sqlite3.connect(results / "gamed.sqlite3")) as db:
        totals = "SELECT max(ended) - min(started), count(*), sum(turns) FROM matches"
        (timeouts,) = db.execute("SELECT count(*) FROM seats WHERE reason = 'timeout'").fetchone()
        return Played(seconds, *db.execute(totals).fetchone(), timeouts, results)
