"""`gamed try` for a hand-in, which is read, built and started as a tournament would."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import click

from gamed.cli import standalone
from gamed.cli.trial import advice, checks
from gamed.cli.trial.candidate import HandInCandidate
from gamed.cli.trial.printing import print_outcome, run_checks
from gamed.core.record import Kind
from gamed.engines import causes, sandbox
from gamed.engines.failures import EntrantFailed, HostFailed
from gamed.engines.packages import Packages, split_if_text
from gamed.engines.players import EntrantPlayers
from gamed.hosted import HostedGame
from gamed.net.limits import Limits
from gamed.tournaments import tournament_config
from gamed.tournaments.enrolment import freeze_entrants
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.json_types import JsonObject
from gamed.util.text import quoted
from gamed.util.user_file import UserFile

_LOG_LINES = 30


def _packages_folder() -> Path:
    """Where packages are kept from one trial to the next."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gamed", "packages")


def load(
    game: HostedGame,
    path: Path,
    like: Path | None,
    *,
    settings: Mapping[str, object],
    options: Mapping[str, object],
    packages: Sequence[str],
    startup_time: str | None,
) -> TournamentConfig:
    """A tournament whose one entrant is the hand-in. Flags override the file. Raises `BadFile`."""
    file = UserFile(like) if like else UserFile(Path("gamed try"), {})
    data = file.data
    if str(data.get("game") or game.name).lower() != game.name:
        raise click.UsageError(f"{like} is a tournament of {data['game']}, and not of {game.name}")
    data["game"] = game.name
    if data.pop("arena", None):
        click.echo(f"{like} takes some settings from a daemon's arena. Give those as flags.")
    _merge(data, "settings", game.settings.with_absolute_paths(settings))
    _merge(data, "defaults", options)
    _merge(data, "packages", _offered_packages(packages, data.get("packages")))
    if startup_time:
        data["startup_time"] = startup_time
    _fit_this_machine(file)
    return tournament_config.load_for_trial(file, path)


async def run(config: TournamentConfig, all_lines: bool, host: standalone.Host) -> bool:
    """Build and try the hand-in that `load` read, and return whether it passed."""
    game, keys, (entrant,) = config.game, config.keys, config.entrants
    host.limiter.limits = Limits(handshake=keys.startup_time)
    host.scheduler.startup_time = keys.startup_time
    arena = host.add_arena(game, config.settings)
    title = "It is built, and starts"
    with TemporaryDirectory(prefix="gamed-try-", ignore_cleanup_errors=True) as scratch:
        players = EntrantPlayers(
            arena,
            game,
            host.limiter,
            Path(scratch, "builds"),
            kind=Kind.GUEST,
            ponder=keys.ponder,
            packages_folder=_packages_folder(),
        )
        try:
            await freeze_entrants(host.reactor, config, Path(scratch, "versions"), None)
            if entrant.problem or not entrant.program:
                raise EntrantFailed(f"can't start: {entrant.problem}")
            click.echo(f"{entrant.name} is run by: {entrant.program.describe()}")
            await players.add_and_check(entrant, arena.queue)
            print_outcome(title, "", passed=True)
            opening = config.opening(str(keys.seed or 0), 0)
            passed = await run_checks(
                checks.checks_for_hand_in(config.table_size, is_reused=entrant.program.reuse),
                partial(HandInCandidate, arena, host.limiter, players, entrant, opening),
                partial(advice.for_hand_in, game, entrant.program),
                all_lines=all_lines,
                passed_already=1,
            )
        except EntrantFailed as error:
            print_outcome(title, str(error), passed=False)
            if error.log.strip():
                click.echo(indent(quoted(error.log, 0 if all_lines else _LOG_LINES), "    "))
            if entrant.program and causes.missing_package(error.log, entrant.program):
                click.echo("To offer packages here, use --package or --like.")
            passed = False
        except HostFailed as error:
            raise click.ClickException(f"{error}. That isn't the bot's fault.") from None
        await players.pool.close()
    return passed


def _merge(data: JsonObject, key: str, flags: Mapping[str, object]) -> None:
    if flags and isinstance(written := data.get(key) or {}, dict):
        data[key] = {**written, **flags}


def _offered_packages(flags: Sequence[str], written: object) -> dict[str, list[str]]:
    """The packages of each language that a flag names, with those that the file offers."""
    offered: dict[str, list[str]] = {}
    for flag in flags:
        language, _, name = flag.partition(":")
        if language not in Packages.model_fields or not name:
            raise click.UsageError(f"--package {flag}: write python:NAME or node:NAME")
        in_file = split_if_text(written.get(language)) if isinstance(written, dict) else None
        offered.setdefault(language, in_file if isinstance(in_file, list) else []).append(name)
    return offered


def _fit_this_machine(file: UserFile) -> None:
    """An author's machine may lack the sandbox, or the folders that the organiser shares."""
    if "sandbox" not in file.data or str(file.data["sandbox"]).lower() in ("true", "yes", "on"):
        file.data["sandbox"] = sandbox.why_unavailable() is None
        if not file.data["sandbox"]:
            click.echo(
                "This machine can't run the sandbox, so the bot runs without it. In a tournament "
                "it will have no network, and will see only its own files."
            )
    if isinstance(shared := file.data.get("share"), list):
        for path in list(shared):
            if not (file.folder / os.path.expanduser(str(path))).exists():
                click.echo(f"The tournament shares {path}, which isn't on this machine.")
                shared.remove(path)
