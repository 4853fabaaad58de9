import json
import os
import re
import signal
import subprocess
import sys
from functools import partial
from operator import attrgetter, itemgetter

import pytest
import trustme
from twisted.internet.task import Clock

from gamed.tournaments.executors.interface import Postponed
from tests.support.bots import graded, run, stored, write_tournament
from tests.support.daemon import BIN, PATIENCE, api, eventually, gamed, needs

pytestmark = [needs("bwrap"), pytest.mark.timeout(240), pytest.mark.slow]


def test_a_cluster_on_tls_survives_a_worker_and_the_coordinator(tmp_path, spawn, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("lab").private_key_and_cert_chain_pem.write_to_path(tmp_path / "lab.pem")
    (tmp_path / "dask.yaml").write_text(
        f"""
        distributed:
          comm:
            require-encryption: true
            tls:
              ca-file: {tmp_path}/ca.pem
              scheduler: {{cert: {tmp_path}/lab.pem}}
              worker: {{cert: {tmp_path}/lab.pem}}
              client: {{cert: {tmp_path}/lab.pem}}
        """
    )
    outsider = dict(os.environ)
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "dask.yaml"))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    info = tmp_path / "scheduler.json"
    listen = ["--host", "tls://127.0.0.1", "--port", 0, "--scheduler-file", info]
    spawn(BIN / "dask", "scheduler", *listen, *local, **quiet)
    eventually(lambda: info.exists() and info.read_text().rstrip().endswith("}"), patience=90)
    address = json.loads(info.read_text())["address"]

    def worker(name, **options):
        place = ["--name", name, "--local-directory", tmp_path / name, "--host", "127.0.0.1"]
        return spawn(
            BIN / "dask",
            "worker",
            address,
            "--no-nanny",
            "--nthreads",
            1,
            *place,
            *local,
            **quiet,
            **options,
        )

    doomed = worker("doomed")
    worker("unfit", env=os.environ | {"PATH": str(BIN)})
    entrants = graded(tmp_path, 4, "time.sleep(0.05)")
    entrants[1] |= {"build": ["cp", "bot.py", "built.py"], "command": [sys.executable, "built.py"]}
    entrants[2] = {"name": "e2", "command": [sys.executable, "e2/bot.py"]}
    path = write_tournament(tmp_path, entrants, seed=1)
    log = tmp_path / "coordinator.log"
    with log.open("w") as out:
        first = spawn(
            BIN / "gamed",
            "tournament",
            "run",
            path,
            "--cluster",
            address,
            "--port",
            0,
            stderr=out,
        )

    def played_by(name):
        return any(
            match["worker"].startswith(name) for match in api(port, "/api/matches")["matches"]
        )

    eventually(lambda: "Watch it" in log.read_text() and "unfit" in log.read_text(), patience=90)
    port = re.search(r"Watch it at http://localhost:(\d+)", log.read_text())[1]
    assert "is not used: the sandbox can't run here" in log.read_text()
    eventually(lambda: played_by("doomed"))
    doomed.send_signal(signal.SIGKILL)
    worker("late")
    eventually(lambda: played_by("late"))
    first.kill()
    first.wait(PATIENCE)
    assert run(path, "--cluster", address) == run(path, "--data-dir", tmp_path / "here")
    matches = stored(tmp_path / "cup-results")
    assert [match["status"] for match in matches] == ["finished"] * 12
    assert gamed("verify", "--data-dir", tmp_path / "cup-results").returncode == 0
    refused = gamed("tournament", "run", path, "--cluster", address, env=outsider)
    assert refused.returncode and "can't use the cluster" in refused.stderr


def test_a_local_cluster_runs_an_sprt_and_refuses_accounts(tmp_path):
    entrants = [{"name": "new", "house": True}, *graded(tmp_path, 1)]
    path = write_tournament(tmp_path, entrants, sprt={"elo0": 0, "elo1": 200}, seed=1)
    assert run(path, "--cluster", "local") == run(path, "--data-dir", tmp_path / "here")
    write_tournament(tmp_path, [*entrants, {"account": "ann"}])
    assert (
        "ann is entered as an account"
        in gamed("tournament", "run", path, "--cluster", "local").stderr
    )


def test_short_matches_are_the_same_in_batches_as_on_one_machine(tmp_path):
    entrants = [{"name": name, "house": True} for name in "abc"]
    path = write_tournament(tmp_path, entrants, matches_per_pairing=100, concurrency=2, seed=1)
    assert run(path, "--cluster", "local") == run(path, "--data-dir", tmp_path / "here")

    def played(folder):
        return sorted(
            (match["seed"], [move["move"] for move in match["moves"]]) for match in stored(folder)
        )

    assert len(played(tmp_path / "here")) == 300
    assert played(tmp_path / "cup-results") == played(tmp_path / "here")


def test_batches_grow_while_matches_are_short_and_what_a_worker_leaves_is_postponed():
    from gamed.tournaments.executors.dask_batches import MatchBatcher
    from gamed.tournaments.executors.dask_tasks import PlayedBatch

    class Workers:
        threads_to_use, seconds_each, most_played = 2, 0.125, None

        async def submit(self, task, jobs):
            played = json.loads(jobs)[: self.most_played]
            return PlayedBatch(played, self.seconds_each * len(played)), "worker"

    clock, workers = Clock(), Workers()
    batcher = MatchBatcher(clock, workers, None)

    def play_as_many_as_it_takes():
        outcomes = {}
        for job in range(batcher.most_jobs):
            answer = batcher.play(job)
            answer.addCallbacks(itemgetter(0), attrgetter("type"))
            answer.addCallback(partial(outcomes.__setitem__, job))
        clock.advance(0)
        return [outcomes[job] for job in sorted(outcomes)]

    assert play_as_many_as_it_takes() == [0, 1]
    for _ in range(7):
        play_as_many_as_it_takes()
    assert play_as_many_as_it_takes() == list(range(16))
    workers.seconds_each, workers.most_played = 30, 1
    assert play_as_many_as_it_takes().count(Postponed) == 14
    assert play_as_many_as_it_takes() == [0, 1]
