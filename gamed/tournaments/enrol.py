"""From a file to a charter: freeze the entrants, compare with the store, build and try them."""

import os
from collections.abc import Collection
from functools import partial
from pathlib import Path
from random import Random

from twisted.internet.defer import Deferred, DeferredSemaphore, gatherResults
from twisted.internet.interfaces import IReactorTime
from twisted.internet.threads import deferToThread

from gamed.core.chance import new_seed
from gamed.core.settings import Settings
from gamed.engines import versions
from gamed.engines.accounting import cores
from gamed.engines.entrants import Entrant
from gamed.engines.failures import EntrantFailed, HostFailed, with_retries
from gamed.engines.program import Program, digest
from gamed.tournaments.executors.interface import MatchExecutor
from gamed.tournaments.stored import Entry, StoredTournament, spoilers
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.util.text import quoted
from gamed.util.user_file import BadFile
from gamed.util.wording import nearest

_OPENINGS_HASHED, _BOOK_HASHED = 200, 50_000
# These say how players come to a table, which in a tournament is not their business.
_NO_MATTER = set(Settings.model_fields) - {"move_time", "grace"}
_LOG_LINES_SHOWN = 12
# Trying an engine is mostly waiting, and one that hangs must not hold up the rest.
_TRIED_AT_ONCE = 16
_HOSTS_FAILURE = "that is the host's failure, and counts against nobody; mend it and run this again"


class TooFewEntrants(BadFile):
    """The tournament can't be played. Its charter has each entrant's log, for the reports."""

    def __init__(self, why: str, charter: StoredTournament) -> None:
        super().__init__(why)
        self.charter = charter


async def freeze(
    reactor: IReactorTime, event: TournamentConfig, folder: Path, begun: StoredTournament | None
) -> None:
    """Give each of the event's programs its version. Raises `BadFile` if the host can't.

    Given `begun`, entrants keep the versions that they have in it, whatever their files now hold.
    """
    kept = {entry.name: entry.version_hash for entry in begun.entries} if begun else {}

    def freeze_the_rest() -> None:
        for entrant in event.entrants:
            program, version_hash = entrant.program, kept.get(entrant.name)
            if not program or program.version_hash or entrant.fault:
                continue
            try:
                earlier = version_hash and versions.reopen(program, folder, version_hash)
                entrant.program = earlier or versions.freeze(program, folder)
            except EntrantFailed as error:
                entrant.fault = str(error)
            except HostFailed as error:
                raise HostFailed(f"{entrant.name}: {error}") from None

    try:
        await with_retries(reactor, partial(deferToThread, freeze_the_rest))
    except HostFailed as error:
        _refuse(event, [str(error), _HOSTS_FAILURE])


def _limits_on_play(program: Program) -> dict[str, object]:
    """Its allowance, less what can change without spoiling a result.

    A default that format 1 didn't have is left out, so that stored hashes stay the same.
    """
    left_out = {"disk", "cores"} if program.cores == 1 else {"disk"}
    return {key: value for key, value in program.allowance.items() if key not in left_out}


def _entry(entrant: Entrant) -> Entry:
    program = entrant.program
    how = program and (
        program.command,
        program.build,
        program.reuse,
        program.options,
        _limits_on_play(program),
    )
    prints = {"": digest(how, entrant.account, entrant.url, entrant.house, entrant.team)}
    if not (program and program.version_hash):
        return Entry(name=entrant.name, prints=prints)
    prints |= versions.file_hashes(program)
    return Entry(name=entrant.name, prints=prints, version_hash=program.version_hash)


def _book(event: TournamentConfig) -> str:
    if not (event.openings and event.keys.openings):
        return ""
    if not (event.path.parent / os.path.expanduser(event.keys.openings)).is_file():
        return ""
    rng = Random(0)
    return digest([event.openings(number, rng) for number in range(_BOOK_HASHED)])


def _draft(event: TournamentConfig, old: StoredTournament | None) -> StoredTournament:
    keys = event.keys
    seed = str(keys.seed) if keys.seed is not None else old.seed if old else str(new_seed())
    openings = [event.opening(seed, n) for n in range(_OPENINGS_HASHED if event.openings else 0)]
    return StoredTournament(
        name=event.name,
        game=event.game.name,
        settings=event.settings.model_dump(mode="json", exclude=_NO_MATTER),
        format=keys.format,
        table_size=event.table_size,
        matches_per_pairing=event.matches_per_pairing,
        rounds=event.rounds,
        ponder=keys.ponder,
        sprt=keys.sprt.model_dump() if keys.sprt else None,
        openings=digest(openings),
        book=_book(event),
        seed=seed,
        entries=[_entry(entrant) for entrant in event.entrants],
        swiss_rounds=old.swiss_rounds if old else [],
        deserted=old.deserted if old else [],
    )


async def enrol(
    reactor: IReactorTime,
    event: TournamentConfig,
    executor: MatchExecutor,
    old: StoredTournament | None,
    redo: Collection[str],
) -> StoredTournament:
    """Call `freeze` first. `old` is the stored charter, if it has results. Raises `BadFile`."""
    charter: StoredTournament = await deferToThread(_draft, event, old)
    names = [entrant.name for entrant in event.entrants]
    faults = [
        f"--redo {name}: no such entrant; {nearest(name, names)}"
        for name in redo
        if name not in names
    ]
    if old:
        # Before there were versions, these ran in their own folders, and may have written there.
        loose = {e.name for e in event.entrants if (p := e.program) and not (p.sandbox or p.build)}
        loose -= {entry.name for entry in old.entries if entry.version_hash}
        if changes := list(spoilers(old, charter, redo, loose)):
            faults += [
                *(f"{own.name}: {own.fault}" for own in event.entrants if own.fault),
                *changes,
                "that would spoil the stored results; to start afresh, give it another name",
            ]
    _refuse(event, faults)
    before = {entry.name: entry for entry in old.entries} if old else {}
    building, trying = (
        DeferredSemaphore(max(cores.count(), executor.room)),
        DeferredSemaphore(_TRIED_AT_ONCE),
    )

    async def check_entrant(entrant: Entrant, entry: Entry) -> None:
        was = before.get(entry.name)
        if was:
            # The command that began a redo also carries it on.
            same = entrant.program and was.redoing and was.prints == entry.prints
            anew = entry.name in redo and not same
            entry.edition, entry.redoing = was.edition + anew, was.redoing or anew
        again = entry.name in redo or (was and was.prints != entry.prints)
        if old and was and was.withdrawn and not (old.open_ended and again):
            if entry.name in redo:
                faults.append(f"--redo {entry.name}: it was left out, and the draw is made")
            entry.withdrawn, entry.log = was.withdrawn, was.log
            return
        try:
            if entrant.fault:
                raise EntrantFailed(f"can't start: {entrant.fault}")
            async with building if entrant.program and entrant.program.build else trying:
                entry.log = await with_retries(reactor, partial(executor.check_entrant, entrant))
        except EntrantFailed as error:
            entry.withdrawn, entry.log = str(error), error.log
            if not entrant.found or (was and not was.withdrawn):
                tail = quoted(error.log, _LOG_LINES_SHOWN)
                faults.append(f"{entry.name}: {error}\n{tail}".strip())
        except HostFailed as error:
            faults.extend((f"{entry.name}: {error}", _HOSTS_FAILURE))

    pairs = zip(event.entrants, charter.entries, strict=True)
    await gatherResults(
        [Deferred.fromCoroutine(check_entrant(*pair)) for pair in pairs], consumeErrors=True
    )
    _refuse(event, faults)
    if not charter.playable:
        faults = [f"{own.name}: {own.withdrawn}" for own in charter.entries if own.withdrawn]
        if len(charter.field) < event.table_size:
            faults.append(f"that leaves fewer than {event.table_size} entrants")
        else:
            faults.append(f"{charter.entries[0].name} runs the gauntlet, so it can't be played")
        faults.append("gamed tournament report writes out each entrant's log")
        raise TooFewEntrants(_message(event, faults), charter)
    return charter


def _refuse(event: TournamentConfig, faults: list[str]) -> None:
    if faults:
        raise BadFile(_message(event, faults))


def _message(event: TournamentConfig, faults: list[str]) -> str:
    return "\n".join(f"{event.path.name}: {fault}" for fault in faults)
