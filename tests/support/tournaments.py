"""Tournaments that run in the test's own process, where the host can be made to fail."""

import json
from dataclasses import dataclass

from click.testing import CliRunner
from twisted.internet import reactor

from gamed import games
from gamed.cli.standings import export_command
from gamed.core.arena import Arena
from gamed.core.player import AbsentPlayer
from gamed.core.record import Fault, Reason
from gamed.core.scheduler import Scheduler
from gamed.core.timekeeper import Timekeeper
from gamed.engines.failures import HostFailed
from gamed.net.limits import ConnectionLimiter, Limits
from gamed.store.store import Store
from gamed.tournaments import tournament_config
from gamed.tournaments.manager import TournamentManager
from tests.support.bots import stored

SMALL_BOARD = {"size": 7, "length": 4}
CRASH = Fault(Reason.CRASHED, "it exited with status 1")


def write_cup(folder, names, **keys):
    """Write a tournament file, and return its path.

    A name that starts with "away" is an account that never connects. The rest are house bots.
    """
    entrants = [
        {"account": name} if name.startswith("away") else {"name": name, "house": True}
        for name in names
    ]
    usual = {"name": "cup", "game": "gomoku", "settings": SMALL_BOARD, "seed": 3}
    if any("account" in entrant for entrant in entrants):
        usual |= {"arena": "main", "startup_time": "10ms"}
    path = folder / "cup.yaml"
    path.write_text(json.dumps(usual | {"entrants": entrants} | keys))
    return path


@dataclass
class Run:
    """What came of running a tournament once."""

    page: dict
    failures: list
    tries: list
    """For each try of a match, its time and the names of its entrants."""


async def run_cup(path, fails=lambda job: False, redo=(), broken=()):
    """Run a tournament file once. The results are kept beside the file, in the folder `data`.

    The host fails each job for which `fails` is true, and `broken` entrants crash at the start.
    """
    keys, tries = json.loads(path.read_text()), []
    game, scheduler = games.load(keys["game"]), Scheduler(Timekeeper(reactor))
    store = Store(path.parent / "data", scheduler)
    store.open()
    try:
        settings = game.settings.model_validate(keys["settings"])
        arenas = {"main": Arena(scheduler, "main", game, settings)}
        accounts = [entrant["account"] for entrant in keys["entrants"] if "account" in entrant]
        scheduler.accounts.load({name: name for name in accounts})
        config = tournament_config.load(path, [store.folder], arenas)
        manager = TournamentManager(scheduler, ConnectionLimiter(Limits()), store)
        executor = manager.local_executor(config)
        play = executor.play

        async def play_or_fail(job, present, freed):
            tries.append((reactor.seconds(), job.seats))
            if fails(job):
                raise HostFailed("the disk is full")
            crashed = {name: AbsentPlayer(name, CRASH) for name in job.seats if name in broken}
            return await play(job, present | crashed, freed)

        executor.play = play_or_fail
        runner = await manager.prepare(config, executor, redo)
        await manager.run(runner)
        return Run(await manager.page(config.name, fresh=True), runner.failures, tries)
    finally:
        await store.close()


def round_of(job):
    """The round that a job's match belongs to, counted from 0."""
    return json.JSONDecoder().raw_decode(job.fixture.key)[0][0]


def exported(path, *options):
    """What `gamed tournament export` writes for the file."""
    arguments = [str(path), "--data-dir", str(path.parent / "data"), *options]
    return CliRunner().invoke(export_command, arguments, catch_exceptions=False).stdout


def exported_page(path):
    return json.loads(exported(path, "--format", "json"))


def counted(path):
    """Whether `gamed export` counts each of the tournament's finished matches."""
    name = json.loads(path.read_text())["name"]
    matches = [match for match in stored(path.parent / "data") if match["arena"] == name]
    return [match["counted"] for match in matches if match["status"] == "finished"]


def places(page):
    return {row["name"]: row["place"] for row in page["standings"]}
