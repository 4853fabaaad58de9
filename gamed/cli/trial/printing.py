"""Runs the checks of `gamed try` in turn, and prints how each went."""

from collections.abc import Callable, Sequence
from textwrap import fill

import click

from gamed.cli.trial.candidate import Candidate, CheckFailed
from gamed.cli.trial.checks import Check
from gamed.core.record import Fault
from gamed.engines.causes import transcript_lines
from gamed.util.text import excerpt

Advisor = Callable[[Fault, str, str | None], str]
"""Gives advice from a fault, the bot's stderr, and what `Candidate.finish` returned."""

_STDERR_LINES = 8


async def run_checks(
    checks: Sequence[Check],
    make_candidate: Callable[[], Candidate],
    advise: Advisor,
    *,
    all_lines: bool,
    passed_already: int = 0,
) -> bool:
    """Return whether the bot passed them all."""
    passed, total = passed_already, passed_already + len(checks)
    for check in checks:
        if await _run_check(check, make_candidate(), advise, all_lines):
            passed += 1
        elif not passed:
            click.echo("The other checks would only fail in the same way. Mend this first.")
            return False
    click.echo(f"{passed} of {total} checks passed.")
    return passed == total


def print_outcome(title: str, outcome: str, *, passed: bool) -> None:
    verdict = click.style("ok  ", fg="green") if passed else click.style("FAIL", fg="red")
    click.echo(f"{verdict}  {title}")
    if outcome:
        click.echo(_paragraph(outcome))


async def _run_check(check: Check, bot: Candidate, advise: Advisor, all_lines: bool) -> bool:
    fault: Fault | None = None
    try:
        outcome = await check.run(bot)
    except CheckFailed as failure:
        fault = failure.fault
        outcome = f"{fault.reason}: {fault.detail}"
    transcript = _transcript(bot, failed=bool(fault), all_lines=all_lines)
    why_silent = await bot.finish()
    print_outcome(check.title, outcome, passed=not fault)
    for line in transcript:
        click.secho(f"        {line}", dim=not fault)
    if not fault:
        return True
    stderr = bot.stderr or fault.stderr or ""
    for line in stderr.splitlines()[-_STDERR_LINES:]:
        click.echo(f"       stderr: {excerpt(line)}")
    if hint := advise(fault, stderr, why_silent):
        click.echo(_paragraph(hint))
    return False


def _transcript(bot: Candidate, *, failed: bool, all_lines: bool) -> list[str]:
    """The lines that were exchanged so far: all, or those before a failure, or the two ends."""
    lines = transcript_lines(bot.lines, 2000 if all_lines else 88)
    head, tail = (0, 10) if failed else (2, 2)
    if all_lines or len(lines) <= head + tail:
        return lines
    return [*lines[:head], f"... {len(lines) - head - tail} lines ...", *lines[-tail:]]


def _paragraph(text: str) -> str:
    margin = " " * 6
    return fill(text, 100, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
