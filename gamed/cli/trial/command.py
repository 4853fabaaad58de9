"""`gamed try`, which runs the checks on a bot and prints how each went."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from textwrap import fill

import click

from gamed.cli import standalone
from gamed.cli.options import game_argument
from gamed.cli.trial import advice
from gamed.cli.trial.candidate import Candidate, CheckFailed, ProgramCandidate, WebCandidate
from gamed.cli.trial.checks import Check, checks_for
from gamed.core.record import Fault
from gamed.engines.command_line import resolve_arguments
from gamed.games.command_host import from_flags
from gamed.hosted import HostedGame
from gamed.net.limits import Limits
from gamed.util.text import excerpt

_LONGEST_DEFAULT_MOVE_TIME = 5.0
_STDERR_LINES = 8


@click.command("try")
@game_argument
@click.argument("words", metavar="URL | -- PROGRAM...", nargs=-1, required=True)
@click.option("--protocol", metavar="NAME", help="For Gomoku: gamed or pbrain.")
@click.option("--move-time", metavar="TIME", help="[default: the game's, and at most 5s]")
@click.option("--startup-time", metavar="TIME", default="5s", show_default=True)
@click.option("--lines", "all_lines", is_flag=True, help="Show every line that was exchanged.")
def try_command(
    game: HostedGame,
    words: Sequence[str],
    protocol: str | None,
    move_time: str | None,
    startup_time: str,
    all_lines: bool,
) -> None:
    """Put a bot through a match and its edge cases, and say what is wrong.

    A program speaks on stdin and stdout. One that connects by itself is told where to, if you write
    {port} in its command: gamed try gomoku -- python3 bot.py localhost:{port}
    """
    if not game.think:
        raise click.UsageError(
            f"{game.title} has no bots. To check a file: gamed {game.name} --help"
        )
    url = words[0] if words[0].lower().startswith(("http://", "https://")) else None
    if re.fullmatch(r"[\w.-]+:\d+(/.*)?", words[0]):
        raise click.UsageError(f"a URL begins with its scheme, as in http://{words[0]}")
    if url and not game.calls:
        raise click.UsageError(f"{game.title} has no bots that are web servers; give a program")
    default_move_time = min(
        game.settings().move_time or _LONGEST_DEFAULT_MOVE_TIME, _LONGEST_DEFAULT_MOVE_TIME
    )
    settings = from_flags(game.settings, move_time=move_time or default_move_time)
    options = from_flags(game.engine_options, protocol=protocol)
    limits = from_flags(Limits, handshake=startup_time)

    async def main(host: standalone.Host) -> bool:
        host.limiter.limits, host.scheduler.startup_time = limits, limits.handshake
        arena = host.add_arena(game, settings)
        make_candidate: Callable[[], Candidate]
        if url:
            make_candidate = partial(WebCandidate, arena, host.limiter, url)
        else:
            command = resolve_arguments(words)
            make_candidate = partial(ProgramCandidate, arena, host.limiter, game, command, options)
        checks = checks_for(game, settings, is_program=not url)
        passed = 0
        for check in checks:
            if await _run_check(game, check, make_candidate(), all_lines):
                passed += 1
            elif not passed:
                click.echo("The other checks would only fail in the same way. Mend this first.")
                return False
        click.echo(f"{passed} of {len(checks)} checks passed.")
        return passed == len(checks)

    sys.exit(0 if standalone.run(main) else 1)


async def _run_check(game: HostedGame, check: Check, bot: Candidate, all_lines: bool) -> bool:
    """Run a check, print its outcome, and return whether the bot passed."""
    fault: Fault | None = None
    try:
        outcome = await check.run(bot)
    except CheckFailed as failure:
        fault = failure.fault
        outcome = f"{fault.reason}: {fault.detail}"
    transcript = _transcript(bot, failed=bool(fault), all_lines=all_lines)
    why_silent = await bot.finish()
    verdict = click.style("FAIL", fg="red") if fault else click.style("ok  ", fg="green")
    click.echo(f"{verdict}  {check.title}\n{_paragraph(outcome)}")
    for line in transcript:
        click.secho(f"        {line}", dim=not fault)
    if not fault:
        return True
    if isinstance(bot, ProgramCandidate):
        stderr = bot.process.stderr
        for line in stderr.splitlines()[-_STDERR_LINES:]:
            click.echo(f"       stderr: {excerpt(line)}")
        hint = advice.for_program(game, fault, stderr, why_silent)
    else:
        hint = advice.for_server(fault)
    if hint:
        click.echo(_paragraph(hint))
    return False


def _transcript(bot: Candidate, *, failed: bool, all_lines: bool) -> list[str]:
    """The lines that were exchanged so far: all, or those before a failure, or the two ends."""
    width = 2000 if all_lines else 88
    lines = [f"{'gamed' if sent else '  bot'}: {excerpt(line, width)}" for sent, line in bot.lines]
    head, tail = (0, 10) if failed else (2, 2)
    if all_lines or len(lines) <= head + tail:
        return lines
    return [*lines[:head], f"... {len(lines) - head - tail} lines ...", *lines[-tail:]]


def _paragraph(text: str) -> str:
    return fill(text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)
