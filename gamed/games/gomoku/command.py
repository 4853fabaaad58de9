"""The command `gamed gomoku`, which plays one match between two programs with no daemon."""

from pathlib import Path
from typing import get_args

import click
from twisted.internet.defer import Deferred

from gamed.core.arena import Arena
from gamed.core.chance import generator, new_seed
from gamed.core.house import HOUSE, HouseBot
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Status
from gamed.games.command_host import CommandHost, RunHost, from_flags
from gamed.games.gomoku.engine_options import GomokuEngineOptions
from gamed.games.gomoku.game import GAME
from gamed.games.gomoku.openings import choose_openings
from gamed.games.gomoku.protocol_choice import protocol_for_engine
from gamed.games.gomoku.rules import COLOURS, Gomoku
from gamed.games.gomoku.settings import GomokuSettings, ProtocolName
from gamed.util.files import program_name
from gamed.util.text import quoted

_PROTOCOLS = click.Choice(get_args(ProtocolName))


@click.command()
@click.argument("black", metavar="PLAYER1")
@click.argument("white", metavar="PLAYER2")
@click.argument("port", required=False)
@click.option("--protocol", type=_PROTOCOLS, help="What both programs speak.  [default: gamed]")
@click.option("--black-protocol", type=_PROTOCOLS, help="What PLAYER1 speaks, if that differs.")
@click.option("--white-protocol", type=_PROTOCOLS, help="What PLAYER2 speaks, if that differs.")
@click.option("--size", metavar="N", help="The side of the board.  [default: 15]")
@click.option("--length", metavar="N", help="How many in a row win.  [default: 5]")
@click.option("--rule", metavar="RULE", help="standard, freestyle or renju.  [default: standard]")
@click.option("--total-time", metavar="TIME", help="Each player's clock.  [default: 3m]")
@click.option("--increment", metavar="TIME", help="Added after each move.  [default: 2s]")
@click.option("--move-time", metavar="TIME", help="The limit for one move.  [default: none]")
@click.option("--draw-after", metavar="N", help="Draw at this many stones.  [default: none]")
@click.option(
    "--openings",
    default="none",
    metavar="FILE",
    help="Start from an opening in a file, which may be gzipped, or: random.",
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
    **flags: str | None,
) -> None:
    """Play one match of Gomoku between two programs.

    PLAYER1 is black. A player is a command line in quotes, or the word house. With PORT, the match
    is also shown in the browser, until you press Ctrl-C.
    """
    settings = from_flags(GomokuSettings, **flags)
    # The house has no options, and is marked by None.
    engine_options = [
        None if player == HOUSE else GomokuEngineOptions(protocol=protocol, clock=clock)
        for player, protocol in ((black, black_protocol), (white, white_protocol))
    ]
    if seed is None:
        seed = new_seed()
    try:
        make_opening = choose_openings(openings, Path(), settings, engine_options)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    if make_opening:
        opening = make_opening(opening_number - 1, generator(seed, "opening"))
        settings = settings.model_copy(update=opening)
    match_options = MatchOptions(settings=settings, seed=seed, keep_seat_order=True)

    async def main(host: CommandHost) -> None:
        arena = host.add_arena(GAME, settings)
        # Both programs are found before either is started.
        commands = [[] if text == HOUSE else host.find_program(text) for text in (black, white)]
        match_id = GAME.new_id()
        url = f"{host.serve_pages(port)}/match/{match_id}" if port else None
        starting = [
            Deferred.fromCoroutine(_start_player(host, arena, words, options))
            for words, options in zip(commands, engine_options, strict=True)
        ]
        players = [await player for player in starting]
        playing = arena.play_match(players, match_options, match_id)
        if url:
            click.echo(f"Watch it at {url}")
        match = await playing
        await host.wait_for_programs()
        _print_result(match)
        if url:
            await Deferred()  # This never fires, so the page is served until Ctrl-C.

    run_host(main)


async def _start_player(
    host: CommandHost,
    arena: Arena[GomokuSettings, Gomoku],
    words: list[str],
    options: GomokuEngineOptions | None,
) -> Player:
    """Launch the program with this command line, or make a house bot if there are no options."""
    if options is None:
        bot = HouseBot(arena.scheduler)
        arena.claim_name(bot, HOUSE)
        return bot
    protocol = protocol_for_engine(arena, host.limiter, options, memory=0)
    protocol.fallback_name = program_name(words)
    return await host.launch(protocol, words, protocol.fallback_name)


def _print_result(match: Match[GomokuSettings, Gomoku]) -> None:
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
    why = winner.detail
    if fault := loser.fault:
        colour = COLOURS[1 - seat]
        if fault.stderr:
            click.echo(f"The end of {colour}'s stderr:\n{quoted(fault.stderr)}")
        why = f"{colour} ({loser.name}) lost by {loser.reason}: {loser.detail}"
        if fault.line:
            why += f"; its line was: {fault.line}"
    click.echo(f"{COLOURS[seat]} wins ({winner.name}): {why}")
