"""Reads a hand-in for `gamed try` as a tournament would, from flags and from `--like`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from gamed.engines import sandbox
from gamed.engines.packages import Packages
from gamed.hosted import HostedGame
from gamed.tournaments import tournament_config
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.json_types import JsonObject
from gamed.util.user_file import UserFile


def packages_folder() -> Path:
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
    _merge(data, "settings", settings)
    _merge(data, "defaults", options)
    _merge(data, "packages", _offered_packages(packages, data.get("packages")))
    if startup_time:
        data["startup_time"] = startup_time
    _fit_this_machine(file)
    return tournament_config.load_for_trial(file, path)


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
        in_file = written.get(language) if isinstance(written, dict) else None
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
