"""Running a tournament: enrol the entrants, then play whatever the ledger lacks."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from typing import Any

from sqlalchemy import Connection
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.match import NOBODY_STARTED
from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Fixture, Record, Status
from gamed.core.scheduler import Scheduler
from gamed.engines import versions
from gamed.engines.failures import HostFailed
from gamed.store.store import Store
from gamed.tournaments import archive, pairings, resume
from gamed.tournaments.enrol import TooFewEntrants, enrol, freeze
from gamed.tournaments.executors.interface import MatchExecutor, MatchJob, Postponed
from gamed.tournaments.ledger import Ledger, Result, Slot, Unpaired
from gamed.tournaments.stored import State, StoredTournament
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.tournaments.waiting_room import WaitingRoom
from gamed.util.wakeup import Wakeup

log = Logger()

# The seconds to wait before each further try of a match that failed. Others are played meanwhile.
_RETRY_DELAYS = (1.0, 8.0)
# With this many matches waiting for another try, no new one starts. With this many given up in a
# row, the tournament stops. So a host that fails everything isn't sent the whole schedule.
_MOST_FAILING = 50
_LOOK_AGAIN = 0.25
# Slots that can't start yet are passed over, up to this many. The rest aren't looked at.
_MOST_PASSED_OVER = 500
_IN_A_ROW = 500
_PAIRED_IN_A_THREAD = 50


class TournamentRunner:
    ledger: Ledger

    def __init__(
        self,
        event: TournamentConfig,
        scheduler: Scheduler,
        store: Store,
        executor: MatchExecutor,
        *,
        in_daemon: bool,
    ) -> None:
        self.event = event
        self.state = State.RUNNING
        self._paused = False
        self.playing = 0
        """Matches that are begun and not yet counted."""
        self._taking_room: set[Slot] = set()
        self.failures: list[str] = []
        """Why each unplayed match is so."""
        self._scheduler, self._store, self._executor = scheduler, store, executor
        self._reactor: Any = scheduler.reactor
        self._file = str(event.path) if in_daemon else None
        self._accounts = event.accounts
        # A web server or a connection can't be trusted to play two matches at once.
        self._single = self._accounts | {entrant.name for entrant in event.entrants if entrant.url}
        self._busy: set[str] = set()
        self._tries = Counter[Slot]()
        self._retry_at: dict[Slot, float] = {}
        self._given_up_in_a_row = 0
        self._unsaved = False
        self._next: deque[Slot] = deque()
        self._later: defaultdict[str, list[Slot]] = defaultdict(list)
        """Slots that are put off, by the account that they wait for."""
        self._room: WaitingRoom | None = None
        self._wakeup = Wakeup(self._reactor)

    async def prepare(self, redo: Collection[str] = (), *, keep_versions: bool = False) -> None:
        """Freeze, check and build the entrants. Raises `BadFile`.

        With `keep_versions`, an entrant whose files have changed plays on as its stored version.
        """
        name = self.event.name
        try:
            old, results = await self._store.read(archive.load, name)
            await freeze(
                self._reactor, self.event, self._store.versions, old if keep_versions else None
            )
            charter = await self._enrol(old if results else None, redo)
            if old and results:
                await deferToThread(resume.carry_over, old, charter, results)
            self.ledger = Ledger(charter, results)
            self._paused |= bool(self._file and old and old.paused)
            await self._save()
        except Exception:
            await self._executor.close()
            raise

    async def _enrol(self, old: StoredTournament | None, redo: Collection[str]) -> StoredTournament:
        try:
            charter = await enrol(self._reactor, self.event, self._executor, old, redo)
        except TooFewEntrants as error:
            if not old:
                await self._store.insist(archive.saver(error.charter, State.STOPPED, None))
            raise
        await self._store.insist(self._register_versions)
        return charter

    def _register_versions(self, db: Connection) -> None:
        for entrant in self.event.entrants:
            if entrant.program and entrant.program.version_hash:
                versions.register(db, self.event.name, entrant.name, entrant.program)

    async def run(self) -> None:
        ledger, event = self.ledger, self.event
        if event.arena and self._accounts:
            self._room = WaitingRoom(
                event.arena, event.name, self._accounts, event.keys.startup_time, self._arrived
            )
        try:
            for stage in ledger.stages():
                if isinstance(stage, Unpaired):
                    tables = await deferToThread(_pair, stage)
                    ledger.charter.swiss_rounds.append(
                        [[ledger.names[n] for n in t] for t in tables]
                    )
                    await self._save()
                else:
                    await self._play_stage(stage)
                if self.state is not State.RUNNING:
                    break
            else:
                self.state = State.STOPPED if ledger.to_retry else State.FINISHED
            if self.state is State.FINISHED:
                for entry in ledger.charter.entries:
                    entry.redoing = False
                ledger.charter.out_of_bracket = ledger.out_of_bracket()
            await self._save()
        except Exception:  # Not finally, which would also run when the process ends.
            await self._clear_up()
            raise
        await self._clear_up()

    async def _clear_up(self) -> None:
        if self._room:
            self._room.close()
        await self._executor.close()

    @property
    def room(self) -> int:
        """How many matches can be played at once."""
        if len(self._single) < len(self.event.entrants):
            return self._executor.room
        return min(self._executor.room, len(self.ledger.names) // self.event.table_size)

    @property
    def absent(self) -> list[str]:
        return self._room.absent() if self._room else []

    @property
    def paused(self) -> bool:
        """It starts no match, and nobody is late for one. That outlasts a restart."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._paused = paused
        if hasattr(self, "ledger"):
            Deferred.fromCoroutine(self._save())

    def halt(self) -> None:
        """The process is ending. What is stored says to carry on next time."""
        self._scheduler.hold("halt", "gamed is stopping")

    def stop(self, why: str) -> None:
        self.state = State.STOPPED
        self._executor.abort(why)
        self._wakeup.wake()

    async def _save(self) -> None:
        self._unsaved = False
        self.ledger.charter.paused = self._paused and self.state is State.RUNNING
        await self._store.insist(archive.saver(self.ledger.charter, self.state, self._file))

    async def _play_stage(self, stage: Iterable[Slot]) -> None:
        ledger, slots, more = self.ledger, iter(stage), True
        while more or self._has_work():
            if self.state is not State.RUNNING or ledger.verdict:
                self._executor.abort(
                    "the test has its verdict" if ledger.verdict else "it was stopped"
                )
                while self.playing:
                    await self._wakeup.wait(_LOOK_AGAIN)
                return
            for _ in range(_IN_A_ROW):
                if not more or len(self._next) >= _MOST_PASSED_OVER or ledger.verdict:
                    break
                slot = next(slots, None)
                more = slot is not None
                if slot and not ledger.recall(slot):
                    self._next.append(slot)
            if not ledger.verdict:
                self._queue_retries()
                self._start_what_can(last=not more and not self._next)
                if self._unsaved:
                    await self._save()
            catching_up = more and len(self._next) < _MOST_PASSED_OVER
            if more or self._has_work():
                await self._wakeup.wait(0 if catching_up else _LOOK_AGAIN)

    def _has_work(self) -> bool:
        return bool(self._next or self._later or self._retry_at or self.playing)

    def _queue_retries(self) -> None:
        now = self._reactor.seconds()
        for slot in [slot for slot, due in self._retry_at.items() if due <= now]:
            del self._retry_at[slot]
            self._next.appendleft(slot)

    def _start_what_can(self, last: bool) -> None:
        """`last` says that only slots with an absent account are left."""
        if self._scheduler.holds or self.paused:
            if self._room:
                self._room.forgive()
            return
        if self._room and self._room.arena.closed:  # Its accounts would all forfeit.
            self.stop("its arena was removed")
            return
        waiting = self._next
        if last:
            waiting = deque(chain.from_iterable(self._later.values()))
            self._later.clear()
        passed_over: list[Slot] = []
        while waiting and self._can_start_another():
            slot = waiting.popleft()
            names = [self.ledger.names[seat] for seat in slot.seats]
            if self._busy.isdisjoint(names):
                self._start(slot, names, last)
            else:
                passed_over.append(slot)
        waiting.extendleft(reversed(passed_over))
        if last and waiting:
            self._later[""] += waiting
        elif not last and self._later and not self._next:
            self._wakeup.wake()

    def _can_start_another(self) -> bool:
        has_room = len(self._taking_room) < self._executor.room
        return has_room and len(self._retry_at) < _MOST_FAILING and self.state is State.RUNNING

    def _start(self, slot: Slot, names: list[str], last: bool) -> None:
        """Or put it off, if an account is missing and worth a wait."""
        room, wanted = self._room, self._accounts.intersection(names)
        present = {name: own for name in wanted if room and (own := room.call(name, last))}
        if missing := wanted - present.keys():
            self._later[min(missing)].append(slot)
        elif all(isinstance(present.get(name), AbsentPlayer) for name in names):
            self._give_up(slot, "none of them was there", deserted=True)
        else:
            self._busy |= self._single.intersection(names)
            self.playing += 1
            self._taking_room.add(slot)
            Deferred.fromCoroutine(self._play(slot, names, present))

    def _arrived(self, account: str) -> None:
        self._next += self._later.pop(account, ())
        self._wakeup.wake()

    async def _play(self, slot: Slot, names: list[str], present: dict[str, Player]) -> None:
        ledger, failure = self.ledger, None

        def freed() -> None:
            self._taking_room.discard(slot)
            self._wakeup.wake()

        try:
            record: Record = await self._executor.play(
                self._job(slot, names, present), present, freed
            )
            if record.status is Status.FINISHED:
                ledger.results[ledger.key(slot)] = Result.of(record)
                ledger.count(slot)
                self._given_up_in_a_row = 0
            else:
                failure = record.detail
        except Postponed:
            self._next.appendleft(slot)
        except HostFailed as error:
            failure = str(error)
        except Exception:
            log.failure("a tournament's match hit a bug")
            failure = "gamed hit a bug"
        if failure and self.state is State.RUNNING and not ledger.verdict:
            self._retry_or_give_up(slot, failure)
        self._busy.difference_update(names)
        self.playing -= 1
        freed()

    def _retry_or_give_up(self, slot: Slot, why: str) -> None:
        if why.startswith(NOBODY_STARTED):  # That is the entrants' failure, so it stands.
            self._give_up(slot, why, deserted=True)
        elif self._scheduler.holds:  # No match can start until the hold ends, so this is no try.
            self._next.append(slot)
        elif self._tries[slot] < len(_RETRY_DELAYS):
            self._retry_at[slot] = self._reactor.seconds() + _RETRY_DELAYS[self._tries[slot]]
            self._tries[slot] += 1
        else:
            self._give_up(slot, why, deserted=False)

    def _give_up(self, slot: Slot, why: str, *, deserted: bool) -> None:
        self.failures.append(f"{' v '.join(self.ledger.names[seat] for seat in slot.seats)}: {why}")
        self.ledger.skip(slot, deserted=deserted)
        self._unsaved = True
        self._given_up_in_a_row += not deserted
        if self._given_up_in_a_row == _MOST_FAILING:
            self.stop("the host is failing every match")

    def _job(self, slot: Slot, names: list[str], present: dict[str, Player]) -> MatchJob:
        ledger, seed = self.ledger, self.ledger.charter.seed
        opening = self.event.opening(seed, slot.opening)
        absent = tuple(
            at for at, name in enumerate(names) if isinstance(present.get(name), AbsentPlayer)
        )
        start_seed = _derive(seed, f"start {slot.opening}")
        fixture = Fixture(self.event.name, ledger.key(slot), start_seed, absent=absent)
        return MatchJob(names, opening, _derive(seed, ledger.place(slot)), fixture)


def _pair(stage: Unpaired) -> list[pairings.Table]:
    if len(stage.scores) < _PAIRED_IN_A_THREAD:
        return pairings.swiss(*stage)
    # The matching library keeps the GIL, which would hold up the reactor even from a thread.
    with ProcessPoolExecutor(1, get_context("spawn")) as aside:
        return aside.submit(pairings.swiss, *stage).result()


def _derive(seed: str, purpose: str) -> str:
    """A seed that gives nothing away about the tournament's own."""
    return str(int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:16]))
