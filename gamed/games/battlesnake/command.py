"""`gamed battlesnake`, which plays one match between snakes that are already running."""

import threading
import webbrowser
from collections.abc import Callable, Sequence
from functools import partial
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
from gamed.games.battlesnake.map_command import map_command
from gamed.games.battlesnake.rules import Battlesnake
from gamed.games.battlesnake.rulesets import RULESETS
from gamed.games.battlesnake.settings import BattlesnakeSettings
from gamed.games.battlesnake.transcript import transcript
from gamed.games.command_host import CommandHost, RunHost, from_flags
from gamed.games.snakes.board import draw
from gamed.games.snakes.settings import MOST_PLAYERS
from gamed.games.snakes.terminal_colours import paint
from gamed.net.webhooks.guard import AllowAnyAddress, Guard
from gamed.net.webhooks.player import enlist, wait_for_end_calls
from gamed.net.webhooks.sequential import SequentialPlayer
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


class _PlayOrMapCommand(click.Command):
    """Plays a match, but also takes the official CLI's first words: `play`, and `map`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["map"]:
            map_command.main(args[1:], f"{ctx.command_path} map")  # This exits.
        return super().parse_args(ctx, args[1:] if args[:1] == ["play"] else args)


@click.command(cls=_PlayOrMapCommand, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("players", metavar="PLAYER...", nargs=-1)
@click.option("-u", "--url", "urls", metavar="URL", multiple=True, help="One more player.")
@click.option("-n", "--name", "names", metavar="NAME", multiple=True, help="Names the next player.")
@click.option("-W", "--width", metavar="N", help="The board's width.  [default: 11, or the map's]")
@click.option(
    "-H", "--height", metavar="N", help="The board's height.  [default: 11, or the map's]"
)
@click.option(
    "-g",
    "--gametype",
    "--ruleset",
    "ruleset",
    metavar="NAME",
    help=f"One of {', '.join(RULESETS)}.  [default: standard]",
)
@click.option("-m", "--map", metavar="NAME|FILE", help="The map.  [default: standard]")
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
@click.option(
    "--hazard-damage",
    "--hazardDamagePerTurn",
    metavar="N",
    help="The health that a hazard takes. Below 0, it heals.  [default: 14]",
)
@click.option(
    "--shrink-every",
    "--shrinkEveryNTurns",
    metavar="N",
    help="The turns between royale's new hazards.  [default: 25]",
)
@click.option("--max-turns", metavar="N", help="Then the longest snake wins.  [default: 2000]")
@click.option("-r", "--seed", type=click.IntRange(0), help="Fixes the starts, food and house bots.")
@click.option("-v", "--viewmap", is_flag=True, help="Draw the board on every turn.")
@click.option("-c", "--color", is_flag=True, help="Draw the board in colour.")
@click.option("-s", "--sequential", is_flag=True, help="Ask the snakes one at a time.")
@click.option("--verbose", is_flag=True, help="Print every request and reply, on stderr.")
@click.option("-d", "--delay", metavar="MS", callback=_parse_seconds, help="As --duration.")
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
@click.option("--browser", is_flag=True, help="As --port, on a free port, and open the page.")
@click.option("--board-url", hidden=True)
@click.pass_obj
def command(
    run_host: RunHost,
    /,
    players: tuple[str, ...],
    urls: tuple[str, ...],
    names: tuple[str, ...],
    seed: int | None,
    viewmap: bool,
    color: bool,
    sequential: bool,
    verbose: bool,
    delay: float | None,
    duration: float | None,
    output: Path | None,
    port: str | None,
    browser: bool,
    board_url: str | None,
    **flags: object,
) -> None:
    """Play one match of Battlesnake.

    A player is the URL of a running snake, or the word house. One player alone plays until it dies.

    To see the maps: gamed battlesnake map list, and gamed battlesnake map info NAME.
    """
    players += urls
    seats = min(max(len(players), 1), MOST_PLAYERS)
    settings = from_flags(BattlesnakeSettings, min_players=1, max_players=seats, **flags)
    _check_players(players, names, settings)
    pace = max(duration or 0.0, delay or 0.0)
    options = MatchOptions(settings=settings, seed=seed, keep_seat_order=True, pace=pace)
    if board_url:
        click.echo("--board-url is ignored, because gamed shows a match on its own page.", err=True)
    if browser:
        port = port or "0"
    if output:
        # Find a bad path before playing. Append, so that a failed match leaves an old file intact.
        _write_output(output, "", "a")

    async def main(host: CommandHost) -> None:
        arena = host.add_arena(GAME, settings)
        arena.listeners.append(_TurnPrinter(arena, viewmap, paint if color else str))
        match_id = GAME.new_id()
        page_url = f"{host.serve_pages(port)}/match/{match_id}" if port else None
        guard = Guard(host.scheduler.timekeeper, host.limiter, AllowAnyAddress())
        enlist_url = partial(
            enlist,
            table=arena.queue,
            guard=guard,
            make_player=partial(SequentialPlayer, []) if sequential else None,
        )
        enlisted: list[Player] = []
        for number, (player, name) in enumerate(zip_longest(players, names, fillvalue=""), 1):
            trace = partial(_print_exchange, number) if verbose else None
            try:
                made = (
                    HouseBot(host.scheduler)
                    if player == HOUSE
                    else await enlist_url(player, trace=trace)
                )
            except UrlRefused as error:
                raise click.ClickException(f"player {number}: {error}") from None
            arena.claim_name(made, clean_name(name) or made.name)
            enlisted.append(made)
        if page_url:
            click.echo(f"Watch it at {page_url}")
        if browser:
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=[page_url], daemon=True).start()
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
            f"{settings.describe_board()} takes {plural(most, 'player')}, "
            f"and {len(players)} were given"
        )


def _print_exchange(player_number: int, was_sent: bool, text: str) -> None:
    click.echo(f"{'To' if was_sent else 'From'} player {player_number}: {text}", err=True)


def _write_output(path: Path, text: str, mode: str) -> None:
    try:
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise click.ClickException(f"--output {path}: {error.strerror}") from None


class _TurnPrinter(Listener):
    """Prints each missed move, and draws the last position, or every one."""

    def __init__(
        self,
        arena: Arena[BattlesnakeSettings, Battlesnake],
        draw_every_turn: bool,
        paint: Callable[[str], str],
    ) -> None:
        self._arena = arena
        self._draw_every_turn = draw_every_turn
        self._paint = paint

    def match_started(self, match: Match) -> None:
        self._arena.matches[match.id].watchers.append(self._print_turn)

    def _print_turn(self, match: Match[BattlesnakeSettings, Battlesnake]) -> None:
        for index, move in match.last_moves.items():
            if move is None and (fault := match.seats[index].last_miss):
                who = match.names[index]
                click.echo(f"Turn {match.turn - 1}: {who} missed: {fault.detail}", err=True)
        if self._draw_every_turn or match.rules.over:
            board = draw(match.rules, match.names, self._paint)
            click.echo(f"Turn {match.turn}\n{board}\n", color=True)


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
