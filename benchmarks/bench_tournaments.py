"""A tournament's overhead for each match, and the time to pair a Swiss round."""

import sqlite3
import time
from contextlib import closing
from random import Random

from benchmarks.harness import report
from benchmarks.tournaments import engine_folder, engines, play
from gamed.tournaments import pairings

_SHORT = {"draw_after": 10}


def _swiss(count: int) -> float:
    rng, scores, history, slowest = Random(1), [0.0] * count, [], 0.0
    pairings.swiss([0, 0], [], rng)
    for _ in range(9):
        start = time.perf_counter()
        tables = pairings.swiss(scores, history, rng)
        slowest = max(slowest, time.perf_counter() - start)
        history += tables
        for table in tables:
            scores[rng.choice(table)] += 1
    return slowest


def run() -> None:
    with engine_folder() as folder:
        for sandbox in (False, True):
            for count, keys in (
                (4, {"matches_per_pairing": 100}),
                (200, {"format": "swiss", "rounds": 3}),
            ):
                played = play(
                    folder, entrants=engines(count), settings=_SHORT, sandbox=sandbox, **keys
                )
                report(
                    f"{count} entrants, fresh processes, sandbox {sandbox}: a match",
                    f"{1000 * played.playing / played.matches:.1f} ms, after "
                    f"{played.seconds - played.playing:.1f} s of start-up",
                )
        houses = [{"name": f"h{number}", "house": True} for number in range(201)]
        played = play(folder, entrants=houses, settings={"draw_after": 2})
        with closing(sqlite3.connect(played.folder / "gamed.sqlite3")) as db:
            ends = [ended for (ended,) in db.execute("SELECT ended FROM matches ORDER BY ended")]
        report(
            f"{played.matches:,} matches of 201 house bots: each of the first and last 4,000",
            f"{(ends[4000] - ends[0]) / 4:.2f} ms and {(ends[-1] - ends[-4001]) / 4:.2f} ms",
        )
    for count in (50, 500):
        report(
            f"Swiss, {count} entrants: pairing the slowest of 9 rounds",
            f"{_swiss(count) * 1000:.0f} ms",
        )
