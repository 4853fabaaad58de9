"""From a file to a charter: compare it with the stored one, then build and try each entrant."""

import os
from collections.abc import Collection
from random import Random

from twisted.internet.defer import Deferred, DeferredSemaphore, gatherResults
from twisted.internet.threads import deferToThread

from gamed.core.chance import new_seed
from gamed.core.settings import Settings
from gamed.core.text import quoted
from gamed.engines.build import HostFailed, Unfit
from gamed.engines.entrants import Entrant
from gamed.engines.program import digest
from gamed.engines.stable import cores
from gamed.tournaments.charter import Charter, Entry, Format, spoilers
from gamed.tournaments.event import Event
from gamed.tournaments.venue import Venue
from gamed.userfile import BadFile
from gamed.wording import nearest

_OPENINGS_HASHED, _BOOK_HASHED = 200, 50_000
# These say how players come to a table, which in a tournament is not their business.
_NO_MATTER = set(Settings.model_fields) - {"move_time", "grace"}
_LOG_LINES_SHOWN = 12
# Trying an engine is mostly waiting, and one that hangs must not hold up the rest.
_TRIED_AT_ONCE = 16


def _prints(entrant: Entrant) -> dict[str, str]:
    program = entrant.program
    how = program and (
        program.command,
        program.build,
        program.reuse,
        program.options,
        program.allowance,
    )
    described = digest(how, entrant.account, entrant.url, entrant.house, entrant.team)
    try:
        return {"": described} | (program.prints() if program else {})
    except OSError as error:
        entrant.fault = f"can't read {error.filename}: {error.strerror}"
        return {"": described}


def _book(event: Event) -> str:
    if not (event.openings and event.keys.openings):
        return ""
    if not (event.path.parent / os.path.expanduser(event.keys.openings)).is_file():
        return ""
    rng = Random(0)
    return digest([event.openings(number, rng) for number in range(_BOOK_HASHED)])


def _draft(event: Event, old: Charter | None) -> Charter:
    keys = event.keys
    seed = str(keys.seed) if keys.seed is not None else old.seed if old else str(new_seed())
    openings = [event.opening(seed, n) for n in range(_OPENINGS_HASHED if event.openings else 0)]
    return Charter(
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
        entries=[Entry(name=entrant.name, prints=_prints(entrant)) for entrant in event.entrants],
        swiss_rounds=old.swiss_rounds if old else [],
        deserted=old.deserted if old else [],
    )


async def enrol(event: Event, venue: Venue, old: Charter | None, redo: Collection[str]) -> Charter:
    """`old` is the stored charter, if it has results. Raises `BadFile`."""
    charter: Charter = await deferToThread(_draft, event, old)
    names = [entrant.name for entrant in event.entrants]
    faults = [
        f"--redo {name}: no such entrant; {nearest(name, names)}"
        for name in redo
        if name not in names
    ]
    if old:
        loose = [e.name for e in event.entrants if (p := e.program) and not (p.sandbox or p.build)]
        if changes := list(spoilers(old, charter, redo, loose)):
            faults += [
                *(f"{own.name}: {own.fault}" for own in event.entrants if own.fault),
                *changes,
                "that would spoil the stored results; to start afresh, give it another name",
            ]
    _refuse(event, faults)
    before = {entry.name: entry for entry in old.entries} if old else {}
    building, trying = (
        DeferredSemaphore(max(cores(), venue.room)),
        DeferredSemaphore(_TRIED_AT_ONCE),
    )

    async def vet(entrant: Entrant, entry: Entry) -> None:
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
                raise Unfit(f"can't start: {entrant.fault}")
            async with building if entrant.program and entrant.program.build else trying:
                entry.log = await venue.vet(entrant, entry.prints)
        except Unfit as error:
            entry.withdrawn, entry.log = str(error), error.log
            if not entrant.found or (was and not was.withdrawn):
                tail = quoted(error.log, _LOG_LINES_SHOWN)
                faults.append(f"{entry.name}: {error}\n{tail}".strip())
        except HostFailed as error:
            faults.append(f"{entry.name}: {error}")

    pairs = zip(event.entrants, charter.entries, strict=True)
    await gatherResults([Deferred.fromCoroutine(vet(*pair)) for pair in pairs], consumeErrors=True)
    if not faults and len(charter.field) < event.table_size:
        faults = [
            f"{entry.name}: {entry.withdrawn}" for entry in charter.entries if entry.withdrawn
        ]
        faults.append(f"that leaves fewer than {event.table_size} entrants")
    elif charter.format is Format.GAUNTLET and charter.entries[0].withdrawn and not faults:
        faults.append(
            f"{charter.entries[0].name} runs the gauntlet, and {charter.entries[0].withdrawn}"
        )
    _refuse(event, faults)
    return charter


def _refuse(event: Event, faults: list[str]) -> None:
    if faults:
        raise BadFile("\n".join(f"{event.path.name}: {fault}" for fault in faults))
