"""Running one tournament: enrolling its entrants, and playing each match that has no result.

The runner takes each stage's slots from the format and starts as many as its executor can take. A
slot waits if one of its entrants can play only one match at a time and is busy, or if it needs an
account that hasn't come. A match that fails because of the machine is tried again, not scored.
"""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from itertools import chain

from sqlalchemy import Connection
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread
from twisted.logger import Logger

from gamed.core.match import NOBODY_STARTED
from gamed.core.player import AbsentPlayer, Player
from gamed.core.record import Fixture, Status
from gamed.core.scheduler import Scheduler
from gamed.engines import versions
from gamed.engines.entrants import OnProgress
from gamed.engines.failures import HostFailed
from gamed.store.store import Store
from gamed.tournaments import resume, storage
from gamed.tournaments.enrolment import Enrolment, TooFewEntrants, freeze_entrants
from gamed.tournaments.executors.interface import MatchExecutor, MatchJob, Postponed
from gamed.tournaments.formats import make_format
from gamed.tournaments.formats.base import PendingPairings, TournamentFormat
from gamed.tournaments.results import MatchResult, Slot
from gamed.tournaments.same_field import keep_field
from gamed.tournaments.stored import State, StoredTournament
from gamed.tournaments.tournament_config import TournamentConfig
from gamed.tournaments.waiting_room import WaitingRoom
from gamed.util.wakeup import Wakeup

log = Logger()

# The seconds to wait before each further try of a match that failed. Others are played meanwhile.
_RETRY_DELAYS = (1.0, 8.0)
# These two keep a machine on which every match fails from being sent the whole schedule. At the
# first limit no new match starts, and at the second the tournament stops.
_MOST_AWAITING_RETRY = 50
_MOST_GIVEN_UP_IN_A_ROW = 50
# Holds, pauses and late accounts don't wake the runner, so it checks for them this often.
_CHECK_EVERY = 0.25
# A stage may have millions of slots, so only this many are taken from it at a time.
_MOST_QUEUED = 500
# The key in `_awaiting_account` for slots that have their accounts, and wait only for their turn.
_ACCOUNTS_PRESENT = ""


class TournamentRunner:
    """Plays one tournament. Call `prepare`, and then `run`."""

    format: TournamentFormat
    """The schedule and the scores. This exists once `prepared` is true."""

    def __init__(
        self,
        config: TournamentConfig,
        scheduler: Scheduler,
        store: Store,
        executor: MatchExecutor,
        *,
        in_daemon: bool,
    ) -> None:
        self.config = config
        self.state = State.RUNNING
        self.prepared = False
        self.failures: list[str] = []
        """For each match that this run gave up, who was to play and what went wrong."""
        self._scheduler, self._store, self._executor = scheduler, store, executor
        self._reactor = scheduler.reactor
        self._file_to_resume = str(config.path) if in_daemon else None
        self._accounts = config.accounts
        # A connection or a web server can't be trusted to play two matches at once.
        urls = {entrant.name for entrant in config.entrants if entrant.url}
        self._one_match_at_a_time = self._accounts | urls
        self._busy: set[str] = set()
        self._paused = False
        self._needs_saving = False
        self._queue: deque[Slot] = deque()
        self._awaiting_account: defaultdict[str, list[Slot]] = defaultdict(list)
        self._unfinished = 0
        """How many matches have been started and not yet counted."""
        self._using_executor: set[Slot] = set()
        """Those of them that still count against the executor's `matches_at_once`."""
        self._tries = Counter[Slot]()
        self._retry_at: dict[Slot, float] = {}
        self._given_up_in_a_row = 0
        self._waiting_room: WaitingRoom | None = None
        self._wakeup = Wakeup(self._reactor)

    @property
    def matches_at_once(self) -> int:
        most = self._executor.matches_at_once
        if len(self._one_match_at_a_time) < len(self.config.entrants):
            return most
        return min(most, len(self.format.names) // self.config.table_size)

    @property
    def unconnected_accounts(self) -> list[str]:
        return self._waiting_room.unconnected() if self._waiting_room else []

    @property
    def paused(self) -> bool:
        """While paused, it starts no match and nobody is late for one. That outlasts a restart."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._paused = paused
        if self.prepared:
            Deferred.fromCoroutine(self._save())

    async def prepare(
        self,
        redo: Collection[str] = (),
        *,
        keep_versions: bool = False,
        on_progress: OnProgress | None = None,
    ) -> None:
        """Freeze, check and build the entrants. Raises `BadFile`.

        With `keep_versions`, an entrant whose files have changed plays on as its stored version.
        """
        store, name = self._store, self.config.name
        try:
            old, results = await store.read(storage.load, name)
            if old and results:
                for removed in keep_field(self.config.entrants, old, redo):
                    why = "the tournament began without it; --redo enters it"
                    self.config.notes.append(f"Skipped: {removed} ({why})")
            earlier = old if keep_versions else None
            await freeze_entrants(self._reactor, self.config, store.versions_folder, earlier)
            stored = await self._enrol(old if results else None, redo, on_progress)
            if old and results:
                await deferToThread(resume.carry_over, old, stored, results)
            if self._file_to_resume:
                was_paused = await store.read(storage.was_paused, name)
                self._paused = self._paused or was_paused
            self.format, self.prepared = make_format(stored, results), True
            await self._save()
        except Exception:
            await self._executor.close()
            raise

    async def run(self) -> None:
        """Play until the tournament is finished or stopped."""
        config = self.config
        if config.arena and self._accounts:
            self._waiting_room = WaitingRoom(
                config.arena, config.name, self._accounts, config.keys.startup_time, self._arrived
            )
        # This isn't `finally`, which would also run when the process exits with the reactor gone.
        try:
            await self._play_stages()
        except Exception:
            await self._clean_up()
            raise
        await self._clean_up()

    def stop(self, why: str) -> None:
        """Abort the running matches, and start no more."""
        self.state = State.STOPPED
        self._executor.abort(why)
        self._wakeup.wake()

    def process_is_ending(self) -> None:
        """Start no more matches, but leave the tournament stored as running, to be carried on."""
        self._scheduler.hold("exit", "gamed is stopping")

    async def _enrol(
        self, old: StoredTournament | None, redo: Collection[str], on_progress: OnProgress | None
    ) -> StoredTournament:
        enrolment = Enrolment(self._reactor, self.config, self._executor, old, redo, on_progress)
        try:
            stored = await enrolment.run()
        except TooFewEntrants as error:
            if not old:  # Store the entrants' logs, so that their reports can be written.
                await self._store.write_with_retries(
                    storage.saver(error.stored, State.STOPPED, None)
                )
            raise
        await self._store.write_with_retries(self._register_versions)
        return stored

    def _register_versions(self, db: Connection) -> None:
        for entrant in self.config.entrants:
            if entrant.program and entrant.program.version_hash:
                versions.register(db, self.config.name, entrant.name, entrant.program)

    async def _save(self) -> None:
        self._needs_saving = False
        paused = self._paused and self.state is State.RUNNING
        save = storage.saver(self.format.stored, self.state, self._file_to_resume, paused=paused)
        await self._store.write_with_retries(save)

    async def _clean_up(self) -> None:
        if self._waiting_room:
            self._waiting_room.close()
        await self._executor.close()

    # Stages

    async def _play_stages(self) -> None:
        for stage in self.format.stages():
            if isinstance(stage, PendingPairings):
                stage.accept(await deferToThread(stage.compute))
                await self._save()
            else:
                await self._play_stage(stage)
            if self.state is not State.RUNNING:
                break
        else:
            self.state = State.STOPPED if self.format.to_retry else State.FINISHED
        if self.state is State.FINISHED:
            for entrant in self.format.stored.entrants:
                entrant.redoing = False
            self.format.stored.out_of_bracket = self.format.dropped_results()
        await self._save()

    async def _play_stage(self, stage: Iterable[Slot]) -> None:
        slots, more_slots = iter(stage), True
        while more_slots or self._has_work():
            if self.state is not State.RUNNING or self.format.verdict:
                await self._abort_matches()
                return
            # A resumed stage may begin with many played slots, so let the reactor run in between.
            for _ in range(_MOST_QUEUED):
                if not more_slots or len(self._queue) >= _MOST_QUEUED or self.format.verdict:
                    break
                slot = next(slots, None)
                more_slots = slot is not None
                if slot and not self.format.recall(slot):
                    self._queue.append(slot)
            if not self.format.verdict:
                self._queue_retries()
                self._start_matches(accounts_are_due=not more_slots and not self._queue)
                if self._needs_saving:
                    await self._save()
            if more_slots and len(self._queue) < _MOST_QUEUED:
                await self._wakeup.wait(0)
            elif more_slots or self._has_work():
                await self._wakeup.wait(_CHECK_EVERY)

    async def _abort_matches(self) -> None:
        self._executor.abort(
            "the test has its verdict" if self.format.verdict else "it was stopped"
        )
        while self._unfinished:
            await self._wakeup.wait(_CHECK_EVERY)

    def _has_work(self) -> bool:
        return bool(self._queue or self._awaiting_account or self._retry_at or self._unfinished)

    def _queue_retries(self) -> None:
        now = self._reactor.seconds()
        for slot in [slot for slot, due in self._retry_at.items() if due <= now]:
            del self._retry_at[slot]
            self._queue.appendleft(slot)

    # Starting matches

    def _start_matches(self, accounts_are_due: bool) -> None:
        """Accounts are due once all the remaining slots have been put off for an account."""
        room = self._waiting_room
        if self._scheduler.holds or self.paused:
            if room:
                room.reset_lateness()
            return
        if room and room.arena.closed:  # Otherwise all its accounts would forfeit.
            self.stop("its arena was removed")
            return
        candidates = self._queue
        if accounts_are_due:
            candidates = deque(chain.from_iterable(self._awaiting_account.values()))
            self._awaiting_account.clear()
        blocked: list[Slot] = []
        while candidates and self._can_start_another():
            slot = candidates.popleft()
            if self._busy.isdisjoint(self._names(slot)):
                self._start_or_put_off(slot, accounts_are_due=accounts_are_due)
            else:
                blocked.append(slot)
        candidates.extendleft(reversed(blocked))
        if accounts_are_due and candidates:
            self._awaiting_account[_ACCOUNTS_PRESENT] += candidates
        elif not accounts_are_due and self._awaiting_account and not self._queue:
            self._wakeup.wake()

    def _can_start_another(self) -> bool:
        has_room = len(self._using_executor) < self._executor.matches_at_once
        return (
            has_room and len(self._retry_at) < _MOST_AWAITING_RETRY and self.state is State.RUNNING
        )

    def _start_or_put_off(self, slot: Slot, accounts_are_due: bool) -> None:
        names, room = self._names(slot), self._waiting_room
        accounts: dict[str, Player] = {}
        missing: list[str] = []
        for name in self._accounts.intersection(names):
            if player := room.player_for(name, accounts_are_due) if room else None:
                accounts[name] = player
            else:
                missing.append(name)
        if missing:
            self._awaiting_account[min(missing)].append(slot)
        elif all(isinstance(accounts.get(name), AbsentPlayer) for name in names):
            self._give_up(slot, "none of them was there", deserted=True)
        else:
            self._busy |= self._one_match_at_a_time.intersection(names)
            self._unfinished += 1
            self._using_executor.add(slot)
            Deferred.fromCoroutine(self._play(slot, accounts))

    def _arrived(self, account: str) -> None:
        self._queue += self._awaiting_account.pop(account, ())
        self._wakeup.wake()

    def _names(self, slot: Slot) -> list[str]:
        return [self.format.names[number] for number in slot.seats]

    # One match

    async def _play(self, slot: Slot, accounts: dict[str, Player]) -> None:
        def free_capacity() -> None:
            self._using_executor.discard(slot)
            self._wakeup.wake()

        failure = None
        try:
            record = await self._executor.play(self._job(slot, accounts), accounts, free_capacity)
            if record.status is Status.FINISHED:
                self.format.record(slot, MatchResult.of(record))
                self._given_up_in_a_row = 0
            else:
                failure = record.detail
        except Postponed:
            self._queue.appendleft(slot)
        except HostFailed as error:
            failure = str(error)
        except Exception:
            log.failure("a tournament's match hit a bug")
            failure = "gamed hit a bug"
        if failure and self.state is State.RUNNING and not self.format.verdict:
            self._retry_or_give_up(slot, failure)
        self._busy.difference_update(self._names(slot))
        self._unfinished -= 1
        free_capacity()

    def _retry_or_give_up(self, slot: Slot, why: str) -> None:
        if why.startswith(NOBODY_STARTED):  # The entrants failed to start, so don't try again.
            self._give_up(slot, why, deserted=True)
        elif self._scheduler.holds:
            # No match can succeed during a hold, so this try isn't counted.
            self._queue.append(slot)
        elif self._tries[slot] < len(_RETRY_DELAYS):
            self._retry_at[slot] = self._reactor.seconds() + _RETRY_DELAYS[self._tries[slot]]
            self._tries[slot] += 1
        else:
            self._give_up(slot, why, deserted=False)

    def _give_up(self, slot: Slot, why: str, *, deserted: bool) -> None:
        self.failures.append(f"{' v '.join(self._names(slot))}: {why}")
        self.format.give_up(slot, deserted=deserted)
        self._needs_saving = True
        if not deserted:
            self._given_up_in_a_row += 1
            if self._given_up_in_a_row == _MOST_GIVEN_UP_IN_A_ROW:
                self.stop("the host is failing every match")

    def _job(self, slot: Slot, accounts: dict[str, Player]) -> MatchJob:
        names, results, seed = self._names(slot), self.format.results, self.format.stored.seed
        absent = tuple(
            seat for seat, name in enumerate(names) if isinstance(accounts.get(name), AbsentPlayer)
        )
        start_seed = _derive_seed(seed, f"start {slot.opening}")
        return MatchJob(
            seats=names,
            opening=self.config.opening(seed, slot.opening),
            seed=_derive_seed(seed, results.seed_name(slot)),
            fixture=Fixture(self.config.name, results.key(slot), start_seed, absent=absent),
        )


def _derive_seed(seed: str, purpose: str) -> str:
    """A seed for one purpose, from which the tournament's own can't be worked out."""
    return str(int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:16]))
