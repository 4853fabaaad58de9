"""Checking a class of hand-ins, refusing a bad one, and calling a web server in the sandbox."""

import io
import json
import sqlite3
import subprocess
import tarfile
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from benchmarks.harness import BIN, report, timed
from gamed import games


def _starter(game: str, suffix: str = "py") -> str:
    return (games.load(game).folder / f"starter.{suffix}").read_text()


def _zipped(files: dict[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _write_class(folder: Path, name: str, uploads: list[tuple[str, bytes]]) -> Path:
    """Write a download from Moodle with these files, and a tournament's file for it."""
    files: dict[str, str | bytes] = {
        f"Student {number}_{number}_assignsubmission_file/{file}": content
        for number, (file, content) in enumerate(uploads)
    }
    (folder / f"{name}.zip").write_bytes(_zipped(files))
    (folder / f"{name}.yaml").write_text(f"game: gomoku\nentrants_from: {name}.zip\n")
    return folder / f"{name}.yaml"


def _check(file: Path, *flags: str) -> float:
    return timed(BIN / "gamed", "tournament", "check", file, *flags)


def _projects(count: int, suffix: str, comment: str) -> list[tuple[str, bytes]]:
    """Zipped projects. Each differs from the others, so that none shares a version."""
    source = _starter("gomoku", suffix)
    projects = (
        {f"project/bot.{suffix}": f"{source}{comment} {number}\n", "project/README.md": "My bot"}
        for number in range(count)
    )
    return [("project.zip", _zipped({**files})) for files in projects]


def _tar_of_zeros(size: int) -> bytes:
    buffer, info = io.BytesIO(), tarfile.TarInfo("zeros")
    info.size = size
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive, open("/dev/zero", "rb") as zeros:
        archive.addfile(info, zeros)
    return buffer.getvalue()


def _server_matches(folder: Path) -> None:
    for name in "ab":
        (folder / "snakes" / name).mkdir(parents=True)
        (folder / "snakes" / name / "bot.py").write_text(_starter("battlesnake"))
    for reuse in (False, True):
        file = folder / f"snakes-{reuse}.yaml"
        keys = {"entrants_from": "snakes", "matches_per_pairing": 100, "seed": 1}
        file.write_text(json.dumps({"game": "battlesnake", "defaults": {"reuse": reuse}, **keys}))
        timed(BIN / "gamed", "tournament", "run", file)
        with closing(sqlite3.connect(folder / f"{file.stem}-results/gamed.sqlite3")) as db:
            query = (
                "SELECT max(ended) - min(started), sum(ended - started), sum(turns) FROM matches"
            )
            seconds, playing, turns = db.execute(query).fetchone()
        report(
            f"Two Python web servers in the sandbox, reuse {reuse}",
            f"{10 * seconds:.0f} ms a match, {1000 * playing / turns:.2f} ms a turn",
        )


def _missed_moves(folder: Path, thinking: float, matches: int) -> str:
    """Play 16 matches at once of servers that compute for this many seconds of their 0.2."""
    think = (
        "    import time\n"
        f"    end = time.thread_time() + {thinking}\n"
        "    while time.thread_time() < end: pass\n"
        "    board, head ="
    )
    source = folder / f"think{thinking}.py"
    source.write_text(_starter("battlesnake").replace("    board, head =", think))
    file = source.with_suffix(".yaml")
    keys = {"game": "battlesnake", "settings": {"move_time": 0.2, "max_turns": 5}}
    entrants = [{"name": name, "dir": source.name} for name in "ab"]
    crowd = {"concurrency": 16, "matches_per_pairing": matches}
    file.write_text(json.dumps({**keys, **crowd, "entrants": entrants}))
    timed(BIN / "gamed", "tournament", "run", file)
    export = [BIN / "gamed", "export", "--data-dir", folder / f"{file.stem}-results"]
    records = map(json.loads, subprocess.check_output(export).splitlines())
    moves = [move for record in records for move in record["moves"]]
    return f"{sum('fault' in move for move in moves)} of {len(moves):,}"


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for count in (100, 1000):
            file = _write_class(folder, f"python{count}", _projects(count, "py", "#"))
            report(
                f"{count:,} zipped Python hand-ins: check; check --start",
                f"{_check(file):.1f} s; {_check(file, '--start'):.1f} s",
            )
        file = _write_class(folder, "cpp", _projects(20, "cpp", "//"))
        report(
            "20 C++ hand-ins: check --start; the same again",
            f"{_check(file, '--start'):.1f} s; {_check(file, '--start'):.1f} s",
        )
        good = _projects(2, "py", "#")
        usual = _check(_write_class(folder, "good", good))
        bad_ones = {
            "a zip of 1 GiB of zeros": ("bot.zip", _zipped({"zeros": bytes(2**30)})),
            "a tar.gz of 1 GiB of zeros": ("bot.tar.gz", _tar_of_zeros(2**30)),
            "a zip of 150,000 files": ("bot.zip", _zipped({str(n): "" for n in range(150_000)})),
        }
        for what, upload in bad_ones.items():
            seconds = _check(_write_class(folder, "bad", [*good, upload]))
            report(f"Refusing {what}", f"{max(0, seconds - usual):.2f} s")
        _server_matches(folder)
        for thinking, matches in ((0.03, 300), (0.4, 16)):
            report(
                f"Crowded servers that use {1000 * thinking:.0f} ms of 200: moves missed",
                _missed_moves(folder, thinking, matches),
            )
