"""What the authors of a course wait for: a verdict, a large upload, and a term's pages."""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Connection, insert

from benchmarks.courses import API, ask, course_config, sign_up, starter, submit
from benchmarks.harness import BIN, RUNS, Server, daemon, percentile, report, timed
from gamed.core.accounts import new_token, token_hash
from gamed.core.record import Log, Origin
from gamed.store import accounts, database, schema, submissions, writes
from gamed.tournaments import tally
from gamed.tournaments.ladder_fit import LadderFit
from gamed.tournaments.roster import VersionId
from tests.support.hand_ins import zipped
from tests.support.ladders import ladder_match

_AUTHORS, _VERSIONS, _MATCHES = 400, 10, 500_000


def _seconds(work: Callable[..., object], *args: Any) -> float:
    start = time.perf_counter()
    work(*args)
    return time.perf_counter() - start


def _verdicts() -> None:
    for game in ("gomoku", "glisser", "battlesnake", "sirpent"):
        by_api, by_command = [], []
        for number in range(RUNS):
            for times in (by_api, by_command):
                with daemon(course_config(game)) as server:
                    token, source = sign_up(server, "ann"), f"{starter(game)}# {number}\n"
                    (server.folder / "bot.py").write_text(source)
                    page = f"localhost:{server.ports['web']}/tournament/course"
                    command = BIN / "gamed", "submit", page, server.folder / "bot.py"
                    times.append(
                        _seconds(submit, server, token, "bot.py", source.encode())
                        if times is by_api
                        else timed(*command, env=os.environ | {"GAMED_TOKEN": token})
                    )
        report(
            f"the verdict on the Python starter of {game}, by the API; by gamed submit",
            f"{median(by_api):.2f} s (at most {max(by_api):.2f}); {median(by_command):.2f} s",
        )


@contextmanager
def _watching(server: Server) -> Iterator[tuple[list[float], list[int]]]:
    """Sample the seconds that the reactor takes to answer, and the daemon's memory."""
    waits, memory, done = [], [], threading.Event()

    def watch() -> None:
        with closing(HTTPConnection("127.0.0.1", server.ports["web"])) as connection:
            while not done.wait(0.002):
                start = time.perf_counter()
                connection.request("GET", "/api/login")
                connection.getresponse().read()
                waits.append(time.perf_counter() - start)
                memory.append(server.memory())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield waits, memory
    finally:
        done.set()
        watcher.join()


def _waits(waits: list[float]) -> str:
    usual, worst = 1000 * percentile(waits, 0.99), 1000 * max(waits)
    return f"{usual:.1f} ms at the 99th percentile, {worst:.1f} at most"


def _large_upload() -> None:
    """Two residents play on throughout, on a clock that has no time to spare."""
    with TemporaryDirectory() as scratch:
        folder, source = Path(scratch), starter("gomoku")
        (folder / "resident").mkdir()
        (folder / "resident/bot.py").write_text(source)
        residents = [{"name": name, "dir": "resident", "reuse": True} for name in "ab"]
        arena = {
            "listen": 0,
            "start_delay": 0,
            "move_time": "20ms",
            "grace": 0,
            "residents": residents,
        }
        config = course_config(arenas={"gomoku": arena})
        config["tournaments"][0]["entrants"] = []
        large = zipped({"bot.py": source, "weights": os.urandom(50 * 2**20 - 40_000)})
        with daemon(config, folder) as server:
            token = sign_up(server, "ann")
            submit(server, token, "bot.zip", zipped({"bot.py": source}))
            time.sleep(8)
            before, since = server.memory(), time.time()
            with _watching(server) as (waits, memory):
                seconds = _seconds(submit, server, token, "bot.zip", large)
            count = ask(server, "/api/matches?arena=gomoku&status=finished&limit=500")["matches"]
            during = [
                one for one in count if datetime.fromisoformat(one["ended"]).timestamp() > since
            ]
            late = sum(seat["reason"] == "timeout" for one in during for seat in one["players"])
    report("a zip of 50 MiB, from its first byte to its verdict", f"{seconds:.1f} s")
    report(
        "  what it adds to the daemon's memory at the peak",
        f"{(max(memory) - before) / 2**20:.1f} MiB",
    )
    report("  another request meanwhile", _waits(waits))
    report("  timeouts in the matches beside it, at 20 ms a move", f"{late} in {len(during)}")


def _fill(db: Connection, rng: Random) -> str:
    """Store a whole term, in which authors improve. Return the token of the first of them."""
    names, tokens = [f"student {number}" for number in range(_AUTHORS)], []
    for name in names:
        tokens.append(new_token())
        accounts.add(db, name, token_hash(tokens[-1]))
    strength = {name: rng.gauss(0, 400) for name in names}
    versions = dict.fromkeys(names, 0)
    order = names + rng.sample(names * (_VERSIONS - 1), _AUTHORS * (_VERSIONS - 1))
    number, cache, running_size = 0, writes.WriteCache(), 0
    for count, name in enumerate(order, 1):
        versions[name] += 1
        strength[name] += rng.gauss(30, 80)
        _add_submission(db, name, versions[name], count)
        ranked, records = sorted(names, key=strength.__getitem__), []
        while count > _AUTHORS and number < _MATCHES * (count - _AUTHORS) / (len(order) - _AUTHORS):
            # Half of the tables are the new version's, and opponents are near in the order.
            at = ranked.index(name) if rng.random() < 0.5 else rng.randrange(_AUTHORS)
            rival = rng.choice(
                [one for one in ranked[max(0, at - 40) : at + 40] if one != ranked[at]]
            )
            for seats in ((ranked[at], rival), (rival, ranked[at])):
                lead = strength[seats[0]] - strength[seats[1]]
                ranks = (1, 2) if rng.random() < 1 / (1 + 10 ** (-lead / 400)) else (2, 1)
                table = [VersionId(one, versions[one]) for one in seats]
                record = ladder_match(number + 1, number // 2, table, ranks, "course")
                moves: list[str | None] = [
                    f"{rng.randrange(15)},{rng.randrange(15)}" for _ in range(30)
                ]
                record.log = Log([0, 1] * 15, moves, [10] * 30, list(range(1, 31)))
                record.origin, record.started = Origin.TOURNAMENT, 7.0 * number
                records.append(record)
                number += 1
        writes.save(db, records, cache)
        # These stand for logs, and together they fill the default budget.
        for record in records:
            running_size += 2100
            row = {
                "running_size": running_size,
                "match": record.number,
                "seat": 0,
                "data": bytes(2050),
            }
            db.execute(insert(schema.seat_logs), row)
        if number and count == len(order) - 14:  # The tally is as far behind as it can be.
            _save_tally(db)
        db.commit()
    return tokens[0]


def _save_tally(db: Connection) -> None:
    """Save it as the daemon does, with the strengths of its latest fit."""
    fit = LadderFit(tally.load(db, "course"), [], table_size=2)
    fit.compute()
    tally.save(db, "course", tally.encode(db, "course", fit.guesses))


def _add_submission(db: Connection, name: str, version: int, moment: float) -> None:
    content = f"{starter('gomoku')}# {name} {version}\n".encode()
    file_hash = hashlib.sha256(content).hexdigest()
    submissions.add_part(db, file_hash, 0, content)
    stored = submissions.Submission(
        tournament="course",
        author=name,
        version=version,
        received=moment,
        chosen=moment,
        file_name="bot.py",
        file_hash=file_hash,
        size=len(content),
        passed=True,
    )
    submissions.add(db, stored)


def _whole_term() -> None:
    with TemporaryDirectory() as scratch:
        folder, config = Path(scratch), course_config()
        _start_and_stop(config, folder)
        with database.open_for_command(folder / "data", write=True) as db:
            token = _fill(db, Random(1))
        _start_and_stop(config, folder)
        for after in ("a clean stop", "a kill"):
            start = time.perf_counter()
            with daemon(config, folder) as server:
                ready = time.perf_counter() - start
                page = ask(server, API)
                assert len(page["standings"]) == _AUTHORS and page["matches"] >= _MATCHES
                report(
                    f"{page['matches']:,} matches, after {after}: ready; standings served",
                    f"{ready:.1f} s; {time.perf_counter() - start:.1f} s",
                )
                if after == "a kill":
                    _time_pages(server, token)
                    _time_choosing(server)
        export = BIN / "gamed", "tournament", "export", "course", "-c", folder / "config.yaml"
        report("gamed tournament export", f"{timed(*export):.1f} s")


def _start_and_stop(config: dict[str, Any], folder: Path) -> None:
    with daemon(config, folder) as server:
        ask(server, API)
        server.process.terminate()
        server.process.wait()


def _time_pages(server: Server, token: str) -> None:
    """The ladder and the marks are being played meanwhile."""
    own = "/api/matches?arena=course&player=student+0"
    while not (
        checked := [
            one
            for one in ask(server, own, token)["matches"]
            if one["purpose"] != "ladder" and one["status"] == "finished"
        ]
    ):
        time.sleep(0.1)
    for path in (
        API,
        f"{API}/submissions",
        "/api/tournaments",
        "/api/matches?arena=course",
        own,
        "/api/players/course/student%200",
        f"/api/matches/{checked[0]['id']}/log",
        f"/api/matches/{checked[0]['id']}/frames",
    ):
        times = []
        for _ in range(20):
            times.append(_seconds(ask, server, path, token))
            time.sleep(0.1)
        shown = path.replace(checked[0]["id"], "<id>")
        report(f"  {shown}", f"{1000 * median(times):.0f} ms, at most {1000 * max(times):.0f}")
    report("  the daemon's memory", f"{server.memory() / 2**20:.0f} MiB")


def _time_choosing(server: Server) -> None:
    """With no match running, each withdrawal makes the ladder fit and choose again."""
    ctl = BIN / "gamed", "ctl", "--data-dir", server.folder / "data"
    timed(*ctl, "pause", "course")
    time.sleep(2)
    with _watching(server) as (waits, _):
        for verb in ("withdraw", "reinstate") * 5:
            timed(*ctl, "tournament", verb, "course", "student 7")
            time.sleep(1.5)
    report("  a request, while the ladder is fitted and chooses ten times", _waits(waits))


def run() -> None:
    _verdicts()
    _large_upload()
    _whole_term()
