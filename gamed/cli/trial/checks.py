"""The checks. Each returns what it saw, or raises `Failed`."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

from twisted.internet.task import deferLater

from gamed.cli.trial.candidate import Candidate, Failed, Process
from gamed.core.house import house_bots
from gamed.core.match import Match
from gamed.core.match_options import MatchOptions
from gamed.core.record import TICKS_PER_SECOND, Fault, Reason, Status
from gamed.core.seat import Seat
from gamed.core.settings import Settings, show_duration
from gamed.hosted import HostedGame
from gamed.util.text import plural

# After this long the house gives up, so that the bot still sees a match end.
_LONGEST = 6.0
_MOST_TURNS = 300
_TURNS_WHILE_OUT = 8
_TIME_TO_EXIT = 2.0
_GIVEN_UP = Fault(Reason.FORFEIT, "it was only a trial")


class Check(NamedTuple):
    title: str
    run: Callable[[Any], Awaitable[str]]


def checks(game: HostedGame, settings: Settings, process: bool) -> list[Check]:
    fewest, most = settings.seats()
    seats = max(2, fewest)
    found = [
        Check(f"It plays a match as player {seat + 1} of {seats}", partial(_match, index=seat))
        for seat in range(seats)
    ]
    if process:
        found.append(Check("It plays a second match on one connection", _second_match))
    crowd = settings.changed(game.crowded)
    if max(most, crowd.seats()[1]) > 2:
        found.append(
            Check("It lives through being eliminated", lambda bot: _eliminated(bot, crowd))
        )
    if game.retries:
        found.append(Check("It tries again after a rejected move", _rejected))
    if process:
        found.append(Check("It stops at the end of its input", _end_of_input))
    return found


async def _play(
    bot: Candidate,
    index: int = 0,
    settings: Settings | None = None,
    fewest: int = 2,
    meddle: Callable[[Seat], None] = lambda seat: None,
) -> tuple[Match, Seat]:
    arena, player = bot.arena, await bot.player()
    scheduler, settings = arena.scheduler, settings or arena.settings
    assert settings
    players = house_bots(scheduler, max(fewest, settings.seats()[0]) - 1, [player.name])
    players.insert(index, player)
    # A web server was greeted with the id of the queue's next match.
    match_id, arena.queue.match_id = arena.queue.match_id, arena.game.new_id()
    options = MatchOptions(settings=settings, keep_seat_order=True, seed=1)
    ending = arena.play_match(players, options, match_id)
    (match,) = arena.matches.values()
    seat, end, out_for = match.seats[index], scheduler.timekeeper.now() + _LONGEST, 0
    meddle(seat)

    def watch(match: Match) -> None:
        nonlocal out_for
        out_for = 0 if index in match.rules.movers() else out_for + 1
        broken = seat.last_miss and seat.last_miss.detail != _GIVEN_UP.detail
        if (
            broken
            or scheduler.timekeeper.now() > end
            or match.turn > _MOST_TURNS
            or out_for > _TURNS_WHILE_OUT
        ):
            for other in match.seats:
                if other is not seat:
                    other.leave(_GIVEN_UP)

    match.watchers.append(watch)
    await ending
    fault = seat.out_because or seat.last_miss
    if fault and fault.detail != _GIVEN_UP.detail:
        raise Failed(fault)
    if match.record.status is Status.ABORTED:
        raise Failed(Fault(Reason.CRASHED, f"the match was aborted: {match.record.detail}"))
    return match, seat


def _times(match: Match, seat: Seat) -> str:
    log = match.record.log
    ticks = sorted(
        t
        for s, t, move in zip(log.seats, log.ticks, log.moves, strict=True)
        if move and s == seat.index
    )
    if not ticks:
        return "It had no move to make."
    usual, slowest = (ticks[at] * 1000 / TICKS_PER_SECOND for at in (len(ticks) // 2, -1))
    limit = show_duration(min(seat.clock.control.move, seat.clock.control.total))
    return f"{len(ticks)} moves: usually {usual:g} ms, at most {slowest:g} ms, of {limit}."


async def _match(bot: Candidate, index: int) -> str:
    match, seat = await _play(bot, index)
    if bot.refusals:
        why = f"{plural(len(bot.refusals), 'line')} got an error reply: {bot.refusals[0]}"
        raise Failed(Fault(Reason.PROTOCOL_ERROR, why))
    own = match.record.players[index]
    if all(other.out_because for other in match.seats if other is not seat):
        return f"{_times(match, seat)} The house then gave up, to keep the trial short."
    return f"{_times(match, seat)} It came {own.rank} of {len(match.seats)}: {own.detail}."


async def _second_match(bot: Process) -> str:
    await _play(bot)
    try:
        return _times(*await _play(bot, 1))
    except Failed:
        if not (bot.protocol.may_decline_second_match and bot.protocol.closed):
            raise
        return "It declined, which its protocol allows. It will get a fresh process for each match."


async def _eliminated(bot: Candidate, settings: Settings) -> str:
    def meddle(seat: Seat) -> None:
        play, first = seat.play, list[str]()

        def doomed(move: str, *others: Any, **named: Any) -> str | None:
            if seat.match.game.in_turns:
                why = play(move, *others, **named)
                seat.fail(_GIVEN_UP)
                return why
            first.append(move)  # Going straight on leads to a wall.
            return play(first[0], *others, **named)

        setattr(seat, "play", doomed)  # noqa: B010

    match, _ = await _play(bot, 0, settings, 3, meddle)
    if not (isinstance(bot, Process) and bot.protocol.may_decline_second_match):
        await deferLater(bot.arena.scheduler.reactor, 0.2)
        await bot.player()
    return f"It was put out on purpose, and was still there after turn {match.turn}."


async def _rejected(bot: Candidate) -> str:
    def meddle(seat: Seat) -> None:
        def reject_once(move: str, *others: Any, **named: Any) -> str:
            delattr(seat, "play")
            seat.reject(move, "the trial rejects one move on purpose, and waits for another try")
            return "this is a trial"

        setattr(seat, "play", reject_once)  # noqa: B010

    return _times(*await _play(bot, meddle=meddle))


async def _end_of_input(bot: Process) -> str:
    await bot.player()
    reactor, engine = bot.arena.scheduler.reactor, bot.process
    engine.time_to_exit = _TIME_TO_EXIT
    bot.protocol.close()
    engine.close()
    while engine.status is None:
        await deferLater(reactor, 0.01)
    if engine.killed:
        why = f"it was still running {_TIME_TO_EXIT:g} s after its input ended, and was killed"
        raise Failed(Fault(Reason.FORFEIT, why))
    return f"It exited with status {engine.status}."
