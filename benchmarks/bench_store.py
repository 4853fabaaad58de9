"""How fast a large store is written, opened, listed, exported and verified.

It is filled through the same code that the daemon uses.
"""

import subprocess
import time
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import BIN, RUNS, daemon, fetch, report
from gamed import games
from gamed.core.record import Kind, Log, Origin, Participant, Record, Status
from gamed.store import database, rows, writes

_CONFIG = {"web": {"listen": 0}, "arenas": {"gomoku": {"listen": 0}}}
_PLAYERS = 200
_PATHS = (
    "/api/matches",
    "/api/matches?arena=gomoku&before=50000",
    "/api/matches?player=bot7&status=finished",
    "/api/matches?player=bot7&arena=other",
    "/api/matches?status=aborted&arena=gomoku&player=bot7",
    "/api/leaderboard/gomoku",
    "/api/players/gomoku/bot7",
)


def _record(number: int, rng: Random) -> Record:
    """A match of Gomoku that black wins in nine moves."""
    moves: list[str | None] = [f"{turn // 2},{turn % 2}" for turn in range(9)]
    names = rng.sample(range(_PLAYERS), 2)
    record = Record(
        id=f"{rng.getrandbits(128):032x}",
        arena="gomoku",
        game="gomoku",
        settings={},
        seed=1,
        rated=True,
        started=number,
        players=[
            Participant(f"bot{name}", Kind.GUEST, None, rank, reason, "five in a row")
            for name, rank, reason in zip(names, (1, 2), ("won", "lost"), strict=True)
        ],
        number=number,
        ended=number,
        status=Status.FINISHED,
        turns=9,
        origin=Origin.QUEUE,
        log=Log([turn % 2 for turn in range(9)], moves, [10] * 9, list(range(1, 10))),
    )
    if not number % 1000:
        record.abort("the operator aborted it")
    return record


def _fill(folder: Path, numbers: range) -> float:
    """Store a match for each number, and return how many were stored a second."""
    rng, cache, start = Random(numbers.start), writes.WriteCache(), time.perf_counter()
    with database.open_for_command(folder, write=True) as db:
        for first in numbers[::2000]:
            writes.save(db, [_record(number, rng) for number in range(first, first + 2000)], cache)
            db.commit()
    return len(numbers) / (time.perf_counter() - start)


def _start_up(folder: Path, *, clean: bool = True) -> float:
    """The time to start after a clean stop, or after a kill, which makes it check every page."""
    times = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        with daemon(_CONFIG, folder) as server:
            times.append(time.perf_counter() - start)
            if clean:
                server.process.terminate()
                server.process.wait()
    return median(times[1:])


def _streamed(*words: object) -> str:
    start, peak = time.perf_counter(), 0
    with psutil.Popen([BIN / "gamed", *map(str, words)], stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            peak = max(peak, command.memory_info().rss)
            time.sleep(0.05)
    assert not command.returncode
    return f"{time.perf_counter() - start:.0f} s in {peak / 1e6:.0f} MB"


def _long_match_size() -> int:
    """The stored size of a long match. Its moves and times are random, so it packs badly."""
    rng, record = Random(1), _record(1, Random(1))
    ways = list(games.load("sirpent").settings().grid.build().steps)
    record.players = [
        Participant(f"bot{seat}", Kind.GUEST, None, 1, "won", "") for seat in range(10)
    ]
    record.log = Log(
        seats=[seat for _ in range(1000) for seat in rng.sample(range(10), 10)],
        moves=rng.choices(ways, k=10_000),
        ticks=[rng.randrange(50_000) for _ in range(10_000)],
        ends=list(range(10, 10_001, 10)),
        draws=[rng.randrange(1951) for _ in range(200)],
    )
    return len(rows.from_record(record)[2]["data"])


def run() -> None:
    report("a Sirpent match of 10 snakes and 1,000 rounds", f"{_long_match_size() / 1000:.0f} KB")
    with TemporaryDirectory() as scratch:
        folder, stored = Path(scratch), 0
        report("an empty store: start-up", f"{_start_up(folder):.2f} s")
        for size in (100_000, 1_000_000):
            rate = _fill(folder / "data", range(stored + 1, size + 1))
            stored, what = size, f"{size:,} matches"
            report(f"{what}: stored a second, in large groups", f"{rate:,.0f}")
            report(f"{what}: start-up", f"{_start_up(folder):.2f} s")
            report(f"{what}: start-up after a kill", f"{_start_up(folder, clean=False):.2f} s")
            with daemon(_CONFIG, folder) as server:
                times = {
                    path: median(fetch(server, path)[0] for _ in range(RUNS)) for path in _PATHS
                }
            slowest = max(times, key=times.__getitem__)
            report(f"{what}: the slowest list, {slowest}", f"{times[slowest] * 1000:.0f} ms")
            for command in ("export", "verify"):
                report(
                    f"{what}: gamed {command}", _streamed(command, "--data-dir", folder / "data")
                )
