"""`gamed try`, which runs the checks on a bot and prints how each went."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import click

from gamed.cli import standalone
from gamed.cli.options import exit_on_bad_file, game_argument
from gamed.cli.trial import advice, checks, setting_flags
from gamed.cli.trial.candidate import Candidate, ProgramCandidate, WebCandidate
from gamed.cli.trial.printing import Advisor, run_checks
from gamed.engines.command_line import resolve_arguments
from gamed.engines.hand_ins import file_kinds
from gamed.games.command_host import from_flags
from gamed.hosted import EngineOptions, HostedGame
from gamed.net.limits import Limits

_LONGEST_DEFAULT_MOVE_TIME = 5.0
_STARTUP_TIME_OF_A_COMMAND = "5s"


@click.command("try", cls=setting_flags.CommandWithSettings)
@game_argument
@click.argument("words", metavar="PATH | URL | -- PROGRAM...", nargs=-1, required=True)
@click.option(
    "--like",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take the settings, limits and packages of this tournament.",
)
@click.option(
    "--package",
    "packages",
    metavar="LANGUAGE:NAME",
    multiple=True,
    help="Offer it a package, such as python:numpy or node:express.",
)
@click.option("--startup-time", metavar="TIME", help="[default: 60s for a PATH, or else 5s]")
@click.option("--lines", "all_lines", is_flag=True, help="Show every line that was exchanged.")
def try_command(
    game: HostedGame,
    words: Sequence[str],
    like: Path | None,
    packages: Sequence[str],
    startup_time: str | None,
    all_lines: bool,
    **flags: str | None,
) -> None:
    """Put a bot through some matches, and say what is wrong.

    A PATH is a hand-in: a folder, an archive or one file. It is built and run as in a tournament.

    A PROGRAM is run directly, as gamed connect would run it. One that connects by itself is told
    where to, if you write {port} in its command, as in: -- python3 bot.py localhost:{port}

    Each of the game's settings is also a flag, which gamed try GAME --help lists. Without --like,
    a move may take at most 5s.
    """
    if not game.think:
        raise click.UsageError(
            f"{game.title} has no bots. To check a file: gamed {game.name} --help"
        )
    settings, options = setting_flags.split(game, flags)
    engine_options = from_flags(game.engine_options, **options)
    if not like:
        longest = _LONGEST_DEFAULT_MOVE_TIME
        settings.setdefault("move_time", min(game.settings().move_time or longest, longest))
        from_flags(game.settings, **settings)
    limits = from_flags(Limits, handshake=startup_time or _STARTUP_TIME_OF_A_COMMAND)
    if path := _path_of_hand_in(words):
        from gamed.cli.trial import hand_in  # It brings in the store, which is slow to import.

        with exit_on_bad_file():
            config = hand_in.load(
                game,
                path,
                like,
                settings=settings,
                options=options,
                packages=packages,
                startup_time=startup_time,
            )
            passed = standalone.run(partial(hand_in.run, config, all_lines))
    elif like or packages:
        raise click.UsageError("--like and --package are for a hand-in; give its folder or file")
    else:
        passed = standalone.run(
            partial(_try_directly, game, words, settings, engine_options, limits, all_lines)
        )
    sys.exit(0 if passed else 1)


def _path_of_hand_in(words: Sequence[str]) -> Path | None:
    """After `--`, a file is a program to run directly, unless it couldn't be one."""
    path = Path(words[0])
    if len(words) > 1 or not os.path.exists(path):
        return None
    cannot_run = path.is_dir() or file_kinds.is_archive(path.name)
    return path if cannot_run or not setting_flags.had_dashes() else None


async def _try_directly(
    game: HostedGame,
    words: Sequence[str],
    settings: dict[str, object],
    options: EngineOptions,
    limits: Limits,
    all_lines: bool,
    host: standalone.Host,
) -> bool:
    """Try a server that is running, or a command with no sandbox."""
    if re.fullmatch(r"[\w.-]+:\d+(/.*)?", words[0]):
        raise click.UsageError(f"a URL begins with its scheme, as in http://{words[0]}")
    host.limiter.limits, host.scheduler.startup_time = limits, limits.handshake
    arena = host.add_arena(game, from_flags(game.settings, **settings))
    make_candidate: Callable[[], Candidate]
    advise: Advisor
    if words[0].lower().startswith(("http://", "https://")):
        if not game.calls:
            raise click.UsageError(f"{game.title} has no bots that are web servers; give a program")
        make_candidate = partial(WebCandidate, arena, host.limiter, words[0])
        to_run = checks.checks_for_server(game, arena.settings)
        advise = advice.for_server
    else:
        command = resolve_arguments(words)
        make_candidate = partial(ProgramCandidate, arena, host.limiter, game, command, options)
        to_run = checks.checks_for_program(game, arena.settings)
        advise = partial(advice.for_program, game)
    passed = await run_checks(to_run, make_candidate, advise, all_lines=all_lines)
    if passed:
        click.echo(f"To try its files as a tournament would run them: gamed try {game.name} PATH")
    return passed
