"""Matches are played by frozen versions, and a build's failure is put down to the right party."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from subprocess import PIPE

import pytest
from click.testing import CliRunner
from pytest_twisted import ensureDeferred
from twisted.internet import reactor

from gamed.cli.standings import export_command, report_command
from gamed.engines import versions
from gamed.engines.build import build
from gamed.engines.confined_process import ConfinedProcess
from gamed.engines.failures import EntrantFailed
from gamed.engines.process import OutputCollector
from gamed.engines.program import Program
from tests.support.bots import entrant, points, program, run, stored, write_tournament
from tests.support.daemon import BIN, PATIENCE, eventually, gamed, needs
from tests.support.games import gomoku_config

pytestmark = needs("bwrap")

HOUSE = {"name": "house", "house": True}
CRASHING = "raise SystemExit('the new code ran')"


def hashes(matches, name):
    seats = (seat for match in matches for seat in match["players"])
    return {seat["version_hash"] for seat in seats if seat["name"] == name}


def listed_versions(data):
    with closing(sqlite3.connect(f"file:{data}/gamed.sqlite3?mode=ro", uri=True)) as db:
        return db.execute("SELECT author, number, hash FROM versions ORDER BY 1, 2").fetchall()


def folder_program(folder, **keys):
    return Program(**{"command": ("true",), "home": str(folder), "has_folder": True} | keys)


@pytest.mark.parametrize("in_sandbox", [True, False])
def test_an_edit_during_a_run_changes_nothing(tmp_path, spawn, in_sandbox):
    whole = entrant(tmp_path, "whole", "import brain")
    (tmp_path / "whole/brain.py").write_text(program("time.sleep(0.02)"))
    (tmp_path / "loose.py").write_text(program(row=2))
    loose = {"name": "loose", "command": [sys.executable, "loose.py"]}
    whole["command"] = [sys.executable, str(tmp_path / "whole/bot.py")]
    keys = {"sandbox": in_sandbox, "concurrency": 1, "matches_per_pairing": 8}
    path = write_tournament(tmp_path, [whole, loose], **keys)
    running = spawn(BIN / "gamed", "tournament", "run", path, stdout=PIPE, stderr=PIPE)
    eventually(lambda: b"8 matches" in running.stderr.readline())
    (tmp_path / "whole/brain.py").write_text(CRASHING)
    (tmp_path / "loose.py").unlink()
    assert running.poll() is None and running.wait(PATIENCE) == 0
    matches = stored(tmp_path / "cup-results")
    assert {seat["reason"] for match in matches for seat in match["players"]} == {"won", "lost"}
    assert [(name, 1, *hashes(matches, name)) for name in ("loose", "whole")] == listed_versions(
        tmp_path / "cup-results"
    )


def test_with_no_sandbox_a_program_still_finds_what_lies_outside_its_version(tmp_path):
    (tmp_path / "book.txt").write_text("moves")
    (tmp_path / "neighbour.py").write_text(program(row=2))
    (tmp_path / "loose.py").write_text("assert open('book.txt').read(); import neighbour")
    reading = "assert open('link').read() == open(sys.argv[1]).read() == 'moves'"
    whole = entrant(tmp_path, "whole", program(start=reading))
    whole["command"].append("../book.txt")
    (tmp_path / "whole/link").symlink_to("../book.txt")
    loose = {"name": "loose", "command": [sys.executable, "loose.py"]}
    result = run(write_tournament(tmp_path, [whole, loose], sandbox=False))
    assert (result["matches"], result["faults"]) == (2, {})


@pytest.mark.parametrize("in_sandbox", [True, False])
@ensureDeferred
async def test_a_bot_in_a_bin_folder_is_not_taken_for_an_interpreter(tmp_path, in_sandbox):
    (tmp_path / "mine/lib").mkdir(parents=True)
    (tmp_path / "mine/bin").mkdir()
    (tmp_path / "mine/lib/word").write_text("frozen")
    script = tmp_path / "mine/bin/bot"
    script.write_text('#!/bin/sh\ncat "$(dirname "$0")/../lib/word"')
    script.chmod(0o755)
    loose = folder_program(
        tmp_path, command=("mine/bin/bot",), has_folder=False, sandbox=in_sandbox
    )
    version = versions.freeze(loose, tmp_path / "versions")
    script.write_text("#!/bin/sh\necho edited")
    runnable, _ = await build(reactor, version, tmp_path / "builds")
    output = OutputCollector(100)
    await ConfinedProcess(reactor, output, runnable).ended
    assert output.output == b"frozen"


def test_a_hash_follows_the_files_and_commands_and_not_the_place(tmp_path):
    def version(folder, **keys):
        command = ("python3", str(tmp_path / folder / "bot.py"))
        hand_in = folder_program(tmp_path / folder, **{"command": command} | keys)
        return versions.freeze(hand_in, tmp_path / "versions").version_hash

    entrant(tmp_path, "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    (tmp_path / "b/__pycache__").mkdir()
    first = version("a")
    assert version("b") == first
    others = {version("a", command=("python3", "bot.py", "--deep")), version("a", build=("make",))}
    (tmp_path / "b/bot.py").chmod(0o755)
    others.add(version("b"))
    (tmp_path / "b" / os.fsdecode(b"caf\xe9")).touch()
    others.add(version("b"))
    assert len(others - {first}) == 4


def test_a_damaged_version_is_frozen_again(tmp_path):
    entrant(tmp_path, "a")
    frozen = versions.freeze(folder_program(tmp_path / "a"), tmp_path / "versions")
    Path(frozen.files, "bot.py").write_text("")
    assert versions.freeze(folder_program(tmp_path / "a"), tmp_path / "versions") == frozen
    assert Path(frozen.files, "bot.py").read_text() == program()


def test_files_past_the_limit_are_refused_before_any_is_copied(tmp_path):
    entrant(tmp_path, "a")
    with (tmp_path / "a/weights").open("wb") as file:
        file.truncate(2**40)
    with pytest.raises(EntrantFailed, match=r"more than 1\.0GiB \(disk\)"):
        versions.freeze(folder_program(tmp_path / "a"), tmp_path / "versions")
    assert not (tmp_path / "versions").exists()


@pytest.mark.parametrize("in_sandbox", [True, False])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("while :; do head -c 1000000 /dev/zero >>big; sleep 0.01; done", "more than 4.0MiB"),
        ("n=0; while :; do n=$((n + 1)); : >$n; done", "more than 4.0MiB"),
        ("for n in 1 2 3; do truncate -s 2M $n; done", "more than 4.0MiB"),
        ("for n in $(seq 70); do mkdir d; cd d; done", "nested more than 64 deep"),
        ("echo 'no such type'; exit 3", "it exited with status 3"),
    ],
    ids=["one file", "empty files", "sparse files", "deep folders", "an error"],
)
@ensureDeferred
async def test_a_build_that_goes_wrong_fails_only_its_entrant(tmp_path, in_sandbox, script, cause):
    entrant(tmp_path, "a")
    keys = {"build": ("sh", "-c", script), "allowance": {"disk": 2**22}, "sandbox": in_sandbox}
    version = versions.freeze(folder_program(tmp_path / "a", **keys), tmp_path / "versions")
    with pytest.raises(EntrantFailed, match=cause) as failure:
        await build(reactor, version, tmp_path / "builds")
    assert (failure.value.log == "no such type\n") == ("exit 3" in script)
    assert not list((tmp_path / "builds").iterdir())


@pytest.mark.parametrize("in_sandbox", [True, False])
def test_a_full_disk_during_a_build_is_the_hosts_failure_and_is_tried_again(tmp_path, in_sandbox):
    entrant(tmp_path / "bots", "a")
    entrant(tmp_path / "bots", "b", program(row=2))
    making = {
        "build": ["sh", "-c", "head -c 3000000 /dev/zero >table"],
        "command": "python3 bot.py",
    }
    (tmp_path / "bots/a/bot.yaml").write_text(json.dumps(making))
    keys = {"entrants_from": "bots", "defaults": {"command": "python3 bot.py"}}
    path = write_tournament(tmp_path, [HOUSE], sandbox=in_sandbox, **keys)
    data = tmp_path / "cup-results"
    data.mkdir()
    script = f"""
    head -c 6000000 /dev/zero >{data}/filler
    {BIN}/gamed tournament run {path} && exit 9
    rm {data}/filler
    {BIN}/gamed tournament run {path} --json
    """
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "8000000", "--tmpfs", data]
    done = subprocess.run([*small_disk, "sh", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "No space left on device" in done.stderr and "counts against nobody" in done.stderr
    assert [row["played"] for row in json.loads(done.stdout)["standings"]] == [4, 4, 4]


def test_a_shared_virtual_environment_is_the_python_that_plays(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (next((tmp_path / "env").glob("lib/*/site-packages")) / "offered.py").touch()
    direct = entrant(tmp_path, "direct", program(start="import offered"), command="python3 bot.py")
    by_script = entrant(tmp_path, "script", program(start="import offered", row=2))
    by_script["command"] = ["sh", "-c", "python3 bot.py"]
    result = run(write_tournament(tmp_path, [direct, by_script], share=["env", "env/lib64"]))
    assert points(result) == {"direct": 1, "script": 1} and not result["faults"]


@pytest.mark.parametrize(
    ("form", "working"), [("round_robin", 1), ("swiss", 0), ("knockout", 1), ("gauntlet", 0)]
)
def test_when_too_few_can_start_their_logs_are_still_reported(tmp_path, form, working):
    for number, name in enumerate("abc"):
        entrant(tmp_path / "bots", name, None if number < working else f"exit('{name} is broken')")
    keys = {"entrants_from": "bots", "defaults": {"command": "python3 bot.py"}, "format": form}
    path = write_tournament(tmp_path, [], **keys)
    done = gamed("tournament", "run", path)
    assert done.returncode == 78 and "fewer than 2" in done.stderr
    CliRunner().invoke(report_command, [str(path), "-o", tmp_path / "cup-reports"])
    reports = {file.stem: file.read_text() for file in (tmp_path / "cup-reports").iterdir()}
    assert sorted(reports) == ["a", "b", "c"]
    assert "can't start" in reports["c"] and "c is broken" in reports["c"]
    assert (
        CliRunner().invoke(export_command, [str(path)]).stdout.count("can't start") == 3 - working
    )


@needs("cc")
def test_a_resident_changes_at_a_reload_and_at_no_other_time(serve, tmp_path):
    compiled = entrant(tmp_path, "compiled", command=["./bot"], reuse=True)
    compiled["build"] = ["cc", "-o", "bot", "bot.c"]
    source = '#include <unistd.h>\nint main() { execlp("python3", "python3", "-S", "%s", NULL); }'
    (tmp_path / "compiled/bot.c").write_text(source % "bot.py")
    (tmp_path / "compiled/other.py").write_text(program(row=9))
    script = entrant(tmp_path, "script", program(row=2))
    daemon = serve(gomoku_config(residents=[compiled, script], length=3))

    def newest():
        return daemon.get("/api/matches?status=finished&limit=1")["matches"]

    def after_more_matches():
        for _ in range(3):
            was = newest()
            eventually(lambda was=was: newest() != was)
        match = daemon.get(f"/api/matches/{newest()[0]['id']}")
        rows = {move["move"].split(",")[1] for move in match["moves"]}
        return rows, hashes([match], "compiled") | hashes([match], "script")

    rows, first = after_more_matches()
    assert rows == {"1", "2"}
    (tmp_path / "compiled/bot.c").write_text(source % "other.py")
    (tmp_path / "script/bot.py").write_text(program(row=8))
    assert after_more_matches() == (rows, first)
    daemon.console().ask("reload")
    (tmp_path / "script/bot.py").write_text(CRASHING)
    rows, second = after_more_matches()
    assert rows == {"8", "9"} and not first & second
    numbers = [row[:2] for row in listed_versions(tmp_path / "data")]
    assert numbers == [("compiled", 1), ("compiled", 2), ("script", 1), ("script", 2)]


def test_after_a_restart_a_tournament_carries_on_with_its_own_versions(serve, tmp_path):
    entrants = [entrant(tmp_path, "a", program("time.sleep(0.05)")), HOUSE]
    write_tournament(
        tmp_path, entrants, concurrency=1, matches_per_pairing=6, settings={"length": 3}
    )
    daemon = serve(gomoku_config())
    daemon.console().ask("tournament start cup.yaml")
    daemon.console().ask("pause cup")
    daemon.stop()
    (tmp_path / "a/bot.py").write_text(CRASHING)
    daemon.start().logs("tournament cup is paused")
    daemon.console().ask("resume cup")
    daemon.logs("tournament cup has finished")
    assert not daemon.get("/api/tournaments/cup")["faults"]
    assert len(hashes(daemon.get("/api/matches")["matches"], "a")) == 1
