"""`gamed try`."""

import re
import sys
from collections.abc import Sequence
from textwrap import fill

import click

from gamed.cli import standalone
from gamed.cli.common import game_argument
from gamed.cli.connect import program
from gamed.cli.trial import advice
from gamed.cli.trial.candidate import Candidate, Failed, Process, WebServer
from gamed.cli.trial.checks import Check, checks
from gamed.core.record import Fault
from gamed.games.command_host import from_flags
from gamed.hosted import HostedGame
from gamed.net.limits import Limits
from gamed.util.text import excerpt

_LONGEST_MOVE = 5.0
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
    usual = min(game.settings().move_time or _LONGEST_MOVE, _LONGEST_MOVE)
    settings = from_flags(game.settings, move_time=move_time or usual)
    options = from_flags(game.engine_options, protocol=protocol)
    limits = from_flags(Limits, handshake=startup_time)

    async def main(host: standalone.Host) -> bool:
        host.limiter.limits, host.scheduler.startup_time = limits, limits.handshake
        arena = host.add_arena(game, settings)
        command = [] if url else program(words)
        planned, passed = checks(game, settings, process=not url), 0
        for check in planned:
            bot = (
                WebServer(arena, host.limiter, url)
                if url
                else Process(arena, host.limiter, game, command, options)
            )
            if await _report(game, check, bot, all_lines):
                passed += 1
            elif not passed:
                click.echo("The other checks would only fail in the same way. Mend this first.")
                return False
        click.echo(f"{passed} of {len(planned)} checks passed.")
        return passed == len(planned)

    sys.exit(0 if standalone.run(main) else 1)


async def _report(game: HostedGame, check: Check, bot: Candidate, all_lines: bool) -> bool:
    fault: Fault | None = None
    try:
        seen = await check.run(bot)
    except Failed as failure:
        fault = failure.fault
        seen = f"{fault.reason}: {fault.detail}"
    lines = [
        f"{'gamed' if sent else '  bot'}: {excerpt(line, 2000 if all_lines else 88)}"
        for sent, line in bot.lines
    ]
    cause = await bot.finish()
    first, last = (0, 10) if fault else (2, 2)
    if len(lines) > first + last and not all_lines:
        lines = [*lines[:first], f"... {len(lines) - first - last} lines ...", *lines[-last:]]
    word = click.style("FAIL", fg="red") if fault else click.style("ok  ", fg="green")
    click.echo(f"{word}  {check.title}\n{_paragraph(seen)}")
    for line in lines:
        click.secho(f"        {line}", dim=not fault)
    if fault:
        said = bot.process.stderr if isinstance(bot, Process) else ""
        for line in said.splitlines()[-_STDERR_LINES:]:
            click.echo(f"       stderr: {excerpt(line)}")
        if isinstance(bot, Process):
            hint = advice.for_program(game, fault, said, cause)
        else:
            hint = advice.for_server(fault)
        if hint:
            click.echo(_paragraph(hint))
    return not fault


def _paragraph(text: str) -> str:
    return fill(text, 100, initial_indent=" " * 6, subsequent_indent=" " * 6)
