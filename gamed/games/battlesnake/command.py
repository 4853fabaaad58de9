"""`gamed battlesnake`, which plays one match between snakes that are already running."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import click
from twisted.internet.defer import Deferred

from gamed.core.arena import Arena
from gamed.core.house import HOUSE, HouseBot
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.player import Player
from gamed.core.record import Record, Status
from gamed.core.record_text import standing_text
from gamed.core.scheduler import Listener
from gamed.core.settings import parse_duration
from gamed.games.battlesnake.game import GAME
from gamed.games.battlesnake.rules import Battlesnake
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.battlesnake.transcript import transcript
from gamed.games.command_host import CommandHost, RunHost, from_flags
from gamed.net.webhooks.guard import AllowAnyAddress, Guard
from gamed.net.webhooks.player import enlist, wait_for_end_calls
from gamed.net.webhooks.url import UrlRefused
from gamed.util.text import clean_name, plural


def _parse_seconds(ctx: click.Context, param: click.Parameter, text: str | None) -> float | None:
    """Read a duration. A bare number means milliseconds, as it does in the official CLI."""
    if text is None:
        return None
    is_bare_number = text.replace(".", "", 1).isdigit()
    try:
        seconds = parse_duration(f"{text}ms" if is_bare_number else text)
    except ValueError:
        raise click.BadParameter("should be milliseconds, or a duration such as 2s") from None
    if not seconds and param.name == "move_time":
        raise click.BadParameter("should be more than 0")
    return seconds


@click.command()
@click.argument("players", metavar="PLAYER...", nargs=-1)
@click.option("-u", "--url", "urls", metavar="URL", multiple=True, help="One more player.")
@click.option("-n", "--name", "names", metavar="NAME", multiple=True, help="Names the next player.")
@click.option("-W", "--width", metavar="N", help="The board's width.  [default: 11]")
@click.option("-H", "--height", metavar="N", help="The board's height.  [default: 11]")
@click.option(
    "-t",
    "--timeout",
    "--move-time",
    "move_time",
    metavar="MS",
    callback=_parse_seconds,
    help="The limit for one move.  [default: 500]",
)
@click.option(
    "--food-spawn-chance",
    "--foodSpawnChance",
    metavar="N",
    help="The percentage of turns that add food.  [default: 15]",
)
@click.option(
    "--minimum-food", "--minimumFood", metavar="N", help="Food is kept up to this.  [default: 1]"
)
@click.option("--max-turns", metavar="N", help="Then the longest snake wins.  [default: 2000]")
@click.option("-r", "--seed", type=click.IntRange(0), help="Fixes the starts, food and house bots.")
@click.option("-v", "--viewmap", is_flag=True, help="Draw the board on every turn.")
@click.option(
    "-D",
    "--duration",
    metavar="MS",
    callback=_parse_seconds,
    help="The least time that a turn takes.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the turns to this file, as JSON lines.",
)
@click.option("--port", metavar="PORT", help="Show the match in the browser, until Ctrl-C.")
@click.pass_obj
def command(
    run_host: RunHost,
    /,
    players: tuple[str, ...],
    urls: tuple[str, ...],
    names: tuple[str, ...],
    seed: int | None,
    viewmap: bool,
    duration: float | None,
    output: Path | None,
    port: str | None,
    **flags: object,
) -> None:
    """Play one match of Battlesnake.

    A player is the URL of a running snake, or the word house. One player alone plays until it dies.
    """
    players += urls
    settings = from_flags(BattlesnakeSettings, min_players=1, **flags)
    _check_players(players, names, settings)
    options = MatchOptions(settings=settings, seed=seed, keep_seat_order=True, pace=duration or 0.0)
    if output:
        # Find a bad path before playing. Append, so that a failed match leaves an old file intact.
        _write_output(output, "", "a")

    async def main(host: CommandHost) -> None:
        arena = host.add_arena(GAME, settings)
        arena.listeners.append(_TurnPrinter(arena, viewmap))
        match_id = GAME.new_id()
        page_url = f"{host.serve_pages(port)}/match/{match_id}" if port else None
        guard = Guard(host.scheduler.timekeeper, host.limiter, AllowAnyAddress())
        enlisted = []
        for number, (player, name) in enumerate(zip_longest(players, names, fillvalue=""), 1):
            try:
                enlisted.append(await _make_player(arena, guard, player, name))
            except UrlRefused as error:
                raise click.ClickException(f"player {number}: {error}") from None
        if page_url:
            click.echo(f"Watch it at {page_url}")
        match = await arena.play_match(enlisted, options, match_id)
        await wait_for_end_calls(host.scheduler)
        if match.record.status is Status.ABORTED:
            raise click.ClickException(f"the match was aborted: {match.record.detail}")
        if output:
            _write_output(output, transcript(GAME, match.record), "w")
        click.echo(_result_text(match.record))
        if page_url:
            await Deferred()  # Keep serving the page until Ctrl-C.

    run_host(main)


def _check_players(
    players: Sequence[str], names: Sequence[str], settings: BattlesnakeSettings
) -> None:
    if not players:
        raise click.UsageError("give at least one player: a URL, or the word house")
    if len(names) > len(players):
        raise click.UsageError(f"there are more names ({len(names)}) than players ({len(players)})")
    _, most = settings.seats()
    if len(players) > most:
        raise click.UsageError(
            f"a board of {settings.width} by {settings.height} takes {most} players, "
            f"and {len(players)} were given"
        )


async def _make_player(arena: Arena, guard: Guard, url_or_house: str, name: str) -> Player:
    player: Player
    if url_or_house == HOUSE:
        player = HouseBot(arena.scheduler)
    else:
        player = await enlist(url_or_house, arena.queue, guard)
    arena.claim_name(player, clean_name(name) or player.name)
    return player


def _write_output(path: Path, text: str, mode: str) -> None:
    try:
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise click.ClickException(f"--output {path}: {error.strerror}") from None


class _TurnPrinter(Listener):
    """Prints each missed move, and draws the last position, or every one."""

    def __init__(
        self, arena: Arena[BattlesnakeSettings, Battlesnake], draw_every_turn: bool
    ) -> None:
        self._arena = arena
        self._draw_every_turn = draw_every_turn

    def match_started(self, match: Match) -> None:
        self._arena.matches[match.id].watchers.append(self._print_turn)

    def _print_turn(self, match: Match[BattlesnakeSettings, Battlesnake]) -> None:
        for index, move in match.last_moves.items():
            if move is None and (fault := match.seats[index].last_miss):
                who = match.names[index]
                click.echo(f"Turn {match.turn - 1}: {who} missed: {fault.detail}", err=True)
        if self._draw_every_turn or match.rules.over:
            click.echo(f"Turn {match.turn}\n{GAME.draw(match.rules, match.names)}\n")


def _result_text(record: Record) -> str:
    ranked = record.ranked
    lines = [f"Seed: {record.seed}", *map(standing_text, ranked)]
    best = [player.name for player in ranked if player.rank == 1]
    turns = plural(record.turns, "turn")
    if len(ranked) == 1:
        lines.append(f"{best[0]} played alone for {turns}.")
    elif len(best) == 1:
        lines.append(f"{best[0]} wins after {turns}.")
    else:
        lines.append(f"Draw after {turns}: {', '.join(best)}.")
    return "\n".join(lines)
