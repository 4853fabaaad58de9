"""Moves a second in a tournament of pbrain engines.

Set GOMOKU_PEER to the path of c-gomoku-cli to measure that as well.
"""

import re
from pathlib import Path
from statistics import median

from benchmarks.harness import RUNS, peer, report, timed
from benchmarks.tournaments import engine_folder, engines, play

_MATCHES = 1000


def _peer_moves_a_second(path: str, folder: Path, at_once: int) -> float:
    sgf = folder / "peer.sgf"
    sgf.unlink(missing_ok=True)
    players = [word for name in "ab" for word in ("-engine", f"name={name}", "cmd=./pbrain-random")]
    flags = ["-each", "tc=180/30", "-rule", 0, "-games", _MATCHES, "-concurrency", at_once]
    seconds = timed(path, *players, *flags, "-sgf", sgf, cwd=folder)
    return len(re.findall(r";[BW]\[", sgf.read_text())) / seconds


def run() -> None:
    path = peer("GOMOKU_PEER")
    like_the_peer = {"ponder": True, "sandbox": False, "entrants": engines(2, reuse=True)}
    with engine_folder() as folder:
        for at_once in (1, 8):
            ours, theirs = [], []
            for _ in range(RUNS):
                played = play(
                    folder, concurrency=at_once, matches_per_pairing=_MATCHES, **like_the_peer
                )
                ours.append(played.moves / played.playing)
                if path:
                    theirs.append(_peer_moves_a_second(path, folder, at_once))
            figure = f"{median(ours):,.0f}"
            if theirs:
                ratio = median(a / b for a, b in zip(ours, theirs, strict=True))
                figure += f", {ratio:.2f} x c-gomoku-cli ({median(theirs):,.0f})"
            report(f"pbrain, instant engines, {at_once} at once: moves a second", figure)
