"""A running tournament on stderr: a bar and live standings in a terminal, and else plain lines."""

import sys
from typing import Any

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text
from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall

from gamed.cli.stored import progress
from gamed.tournaments import standings, text
from gamed.tournaments.manager import TournamentManager
from gamed.tournaments.runner import TournamentRunner
from gamed.tournaments.stored import State
from gamed.util.text import plural

_DRAW_EVERY = 0.5
_LINE_EVERY = 5.0


class Scoreboard:
    def __init__(self, reactor: Any, tournaments: TournamentManager, name: str) -> None:
        self._reactor, self._tournaments, self._name = reactor, tournaments, name
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._bar = progress()
        self._task = self._bar.add_task(name, total=None)
        self._told = -1

    def say(self, words: str) -> None:
        self._console.print(Text(words))

    async def follow(self, runner: TournamentRunner, running: Deferred[None]) -> None:
        drawing = sys.stderr.isatty()
        show = self._draw if drawing else self._tell
        loop = LoopingCall(lambda: Deferred.fromCoroutine(show(runner)))
        loop.clock = self._reactor
        if drawing:
            self._live.start()
        loop.start(_DRAW_EVERY if drawing else _LINE_EVERY, now=False)
        try:
            await running
        finally:
            if loop.running:
                loop.stop()
            self._live.stop()

    def sign_off(self, runner: TournamentRunner) -> None:
        """The command is ending. Say where that leaves a tournament that hasn't."""
        self._live.stop()
        if runner.state is State.RUNNING:
            self.say(text.standings(standings.snapshot(runner.ledger, State.STOPPED)()))
            self.say(
                f"Stopped after {plural(runner.ledger.matches, 'match')}. Run it again to carry on."
            )

    async def _tell(self, runner: TournamentRunner) -> None:
        if runner.ledger.matches != self._told:
            self._told = runner.ledger.matches
            if test := runner.ledger.sprt:
                self.say(f"{self._told} matches played, LLR {test.llr(runner.ledger.pairs):.2f}")
            else:
                self.say(f"{self._told} of {runner.ledger.planned} matches played")

    async def _draw(self, runner: TournamentRunner) -> None:
        ledger = runner.ledger
        if not ledger.sprt:
            total = max(ledger.planned, ledger.matches)
            self._bar.update(self._task, completed=ledger.matches, total=total)
        else:  # A test ends at a bound, long before its most matches.
            self._bar.update(self._task, completed=ledger.matches)
        if page := await self._tournaments.page(self._name):
            table = Text(text.standings(page, max(3, self._console.height - 8)), no_wrap=True)
            self._live.update(Group(table, self._bar), refresh=True)
