"""How a tournament's speed grows with the threads of a local Dask cluster, and its overhead."""

from importlib.util import find_spec

from benchmarks.harness import report
from benchmarks.tournaments import engine_folder, engines, play


def run() -> None:
    if not find_spec("distributed"):
        report("Dask isn't installed: pip install '.[cluster]'", "")
        return
    sleepers = {"entrants": engines(2, -100_000), "settings": {"draw_after": 10}}
    with engine_folder() as folder:
        each = {}
        for threads, flags in ((1, []), (1, ["--cluster", "local"]), (8, ["--cluster", "local"])):
            played = play(
                folder, *flags, concurrency=threads, matches_per_pairing=16 * threads, **sleepers
            )
            each[threads, bool(flags)] = played.playing / played.matches
        report("matches of 1 s: 8 threads against one", f"{each[1, True] / each[8, True]:.1f} x")
        report(
            "the cluster's overhead for a match",
            f"{(each[1, True] - each[1, False]) * 1000:.0f} ms",
        )
        houses = [{"name": name, "house": True} for name in "ab"]
        keys = {"entrants": houses, "settings": {"draw_after": 2}, "matches_per_pairing": 10_000}
        played = play(folder, "--cluster", "local", concurrency=8, **keys)
        what = "results a second, with the scheduler and the workers on this machine"
        report(what, f"{played.matches / played.playing:.0f}")
