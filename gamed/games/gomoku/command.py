"""`gamed gomoku`: one match between two programs."""

import os
from pathlib import Path
from typing import Any, get_args

import click
from twisted.internet.defer import Deferred

from gamed.core.chance import generator, new_seed
from gamed.core.house import HOUSE, HouseBot
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Participant, Status
from gamed.games.command_host import CommandHost, RunHost, from_flags
from gamed.games.gomoku.game import GAME
from gamed.games.gomoku.openings import choose
from gamed.games.gomoku.rules import COLOURS
from gamed.games.gomoku.settings import GomokuSettings, ProtocolName
from gamed.games.gomoku.speakers import GomokuEngineOptions, for_engine
from gamed.util.text import quoted

_PROTOCOL = click.Choice(get_args(ProtocolName))


@click.command()
@click.argument("black", metavar="PLAYER1")
@click.argument("white", metavar="PLAYER2")
@click.argument("port", required=False)
@click.option("--protocol", type=_PROTOCOL, help="What both programs speak.  [default: gamed]")
@click.option("--black-protocol", type=_PROTOCOL, help="What PLAYER1 speaks, if that differs.")
@click.option("--white-protocol", type=_PROTOCOL, help="What PLAYER2 speaks, if that differs.")
@click.option("--size", metavar="N", help="The side of the board.  [default: 15]")
@click.option("--length", metavar="N", help="How many in a row win.  [default: 5]")
@click.option("--rule", metavar="RULE", help="standard, freestyle or renju.  [default: standard]")
@click.option("--total-time", metavar="TIME", help="Each player's clock.  [default: 3m]")
@click.option("--increment", metavar="TIME", help="Added after each move.  [default: 2s]")
@click.option("--move-time", metavar="TIME", help="The limit for one move.  [default: none]")
@click.option("--draw-after", metavar="N", help="Draw at this many stones.  [default: none]")
@click.option(
    "--openings", default="none", metavar="FILE", help="Start from a file's opening, or: random."
)
@click.option(
    "--opening-number",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Which of the file's openings.  [default: 1]",
)
@click.option("--clock", is_flag=True, help='Send "# clock" lines before each TURN.')
@click.option("--seed", type=click.IntRange(0), help="Fixes the house bot and a random opening.")
@click.pass_obj
def command(
    run_host: RunHost,
    /,
    black: str,
    white: str,
    port: str | None,
    black_protocol: ProtocolName | None,
    white_protocol: ProtocolName | None,
    openings: str,
    opening_number: int,
    clock: bool,
    seed: int | None,
    **flags: Any,
) -> None:
    """Play one match of Gomoku between two programs.

    PLAYER1 is black. A player is a command line in quotes, or the word house. With PORT, the match
    is also shown in the browser, until you press Ctrl-C.
    """
    settings = from_flags(GomokuSettings, **flags)
    options = [
        None if player == HOUSE else GomokuEngineOptions(protocol=protocol, clock=clock)
        for player, protocol in ((black, black_protocol), (white, white_protocol))
    ]
    seed = new_seed() if seed is None else seed
    try:
        book = choose(openings, Path(), settings, options)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    if book:
        settings = settings.model_copy(update=book(opening_number - 1, generator(seed, "opening")))
    terms = MatchOptions(settings=settings, seed=seed, keep_seat_order=True)

    async def main(host: CommandHost) -> None:
        arena = host.add_arena(GAME, terms.settings)
        commands = [[] if p == HOUSE else host.find_program(p) for p in (black, white)]
        match_id = GAME.new_id()
        url = port and f"{host.serve_pages(port)}/match/{match_id}"

        async def enter(words: list[str], own: GomokuEngineOptions | None) -> Player:
            if own is None:
                bot = HouseBot(arena.scheduler)
                arena.claim_name(bot, HOUSE)
                return bot
            protocol = for_engine(arena, host.limiter, own, 0)
            protocol.fallback_name = name = _file_name(words)
            return await host.launch(protocol, words, name)

        starting = list(map(Deferred.fromCoroutine, map(enter, commands, options)))
        playing = arena.play_match([await player for player in starting], terms, match_id)
        if url:
            click.echo(f"Watch it at {url}")
        match = await playing
        await host.wait_for_programs()
        _report(match)
        if url:
            await Deferred()

    run_host(main)


def _file_name(words: list[str]) -> str:
    """A program's name, which is its script's if it is run by an interpreter."""
    return Path(next(filter(os.path.isfile, words[1:2]), words[0])).name


def _report(match: Match) -> None:
    record = match.record
    if record.status is Status.ABORTED:
        raise click.ClickException(f"the match was aborted: {record.detail}")
    if match.settings.opening:
        click.echo(f"Opening: {match.settings.opening}")
    click.echo(GAME.draw(match.rules, match.names))
    black, white = record.players
    if black.rank == white.rank:
        click.echo(f"Draw: {black.detail}")
        return
    seat = 0 if black.rank == 1 else 1
    winner, loser = record.players[seat], record.players[1 - seat]
    why = _fault(loser, COLOURS[1 - seat]) if loser.fault else winner.detail
    click.echo(f"{COLOURS[seat]} wins ({winner.name}): {why}")


def _fault(loser: Participant, colour: str) -> str:
    assert loser.fault
    if loser.fault.stderr:
        click.echo(f"The end of {colour}'s stderr:\n{quoted(loser.fault.stderr)}")
    line = f"; its line was: {loser.fault.line}" if loser.fault.line else ""
    return f"{colour} ({loser.name}) lost by {loser.reason}: {loser.detail}{line}"
