"""A tournament's schedule and score, which follow from its charter and its results alone.

So they are the same whatever the order in which matches ended, and after any number of resumes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from random import Random
from typing import Any, NamedTuple

import msgspec

from gamed.core.chance import generator
from gamed.core.record import Record
from gamed.tournaments import pairings
from gamed.tournaments.attendance import Attendance
from gamed.tournaments.pairings import Table
from gamed.tournaments.sprt import Sprt
from gamed.tournaments.stored import Format, Scoring, StoredTournament

# Two engines that always play the same match would keep a test going for ever.
_MOST_REPEATED_PAIRS = 50


class Slot(NamedTuple):
    """A match in the schedule."""

    stage: int
    opening: int
    seats: Table


class Result(NamedTuple):
    id: str
    ranks: tuple[int, ...]
    moves_hash: str
    faults: tuple[str | None, ...] = ()
    """By seat, the reason for a loss by fault."""
    absent: tuple[int, ...] = ()
    """The seats whose entrants didn't come."""

    @classmethod
    def of(cls, record: Record) -> "Result":
        assert record.fixture
        faults = tuple(own.reason if own.fault else None for own in record.players)
        return cls(
            record.id, record.ranks, record.fixture.moves_hash, faults, record.fixture.absent
        )


class Tie(NamedTuple):
    """A knockout pairing. A side is None for a bye, or while it isn't known."""

    sides: tuple[int | None, int | None]
    slots: list[Slot]
    waiting: bool = False
    """A side isn't known, because the tie that it comes from is undecided."""

    @property
    def entrants(self) -> list[int]:
        return [side for side in self.sides if side is not None]


class Unpaired(NamedTuple):
    """The next Swiss round has yet to be paired. Append its tables to the charter."""

    scores: list[float]
    history: list[Table]
    rng: Random


Sums = dict[tuple[int, int], tuple[int, int, int]]
"""For each pair: matches, and the sums of the first one's half points and of their squares."""


class Ledger:
    def __init__(self, charter: StoredTournament, results: dict[str, Result]) -> None:
        """`results` may hold any that are stored. Only those in the schedule count."""
        self.charter, self.results = charter, results
        self.names = [entry.name for entry in charter.field]
        self.matches = self.repeats = 0
        self.unplayed_slots: list[Slot] = []
        self.attendance = Attendance()
        self.halves = [0] * len(self.names)
        """Half points against each opponent, so that sums are exact."""
        self.outcomes = [[0, 0, 0] for _ in self.names]
        self.faults: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.sums: Sums = {}
        self.distinct_sums: Sums = {}
        self.meetings: defaultdict[tuple[int, int], list[Slot]] = defaultdict(list)
        self.swiss_tables: list[list[Table]] = []
        """The tables of each round that has begun."""
        self.bracket: list[list[Tie]] = []
        self.winners: dict[tuple[int, int], int] = {}
        """By the round, and the tie's place in it."""
        self.sprt = Sprt.model_validate(charter.sprt) if charter.sprt else None
        self.pairs = [0] * 5
        self.verdict: str | None = None
        self._editions = [entry.edition for entry in charter.field]
        self._deserted = set(charter.deserted)
        self._left_unplayed = self._deserted | set(charter.host_failed)
        self._courses: set[str] = set()
        self._next_pair = self._repeated_pairs = 0
        self._skipped: set[int] = set()
        self._pair_courses: set[tuple[str, ...]] = set()

    def place(self, slot: Slot) -> str:
        """What the slot's seed follows from."""
        return msgspec.json.encode(
            [slot.stage, slot.opening, [self.names[s] for s in slot.seats]]
        ).decode()

    def key(self, slot: Slot) -> str:
        editions = [self._editions[seat] for seat in slot.seats]
        return self.place(slot) + (str(editions) if any(editions) else "")

    @cached_property
    def planned(self) -> int:
        """How many matches there will be, but for tie-breaks and an early verdict."""
        charter, count = self.charter, len(self.names)
        if not charter.playable:
            return 0
        if charter.format is Format.SWISS:
            tables = self.swiss_rounds * (count // 2)
        elif charter.format is Format.KNOCKOUT:
            tables = count - 1
        else:
            tables = sum(1 for _ in self._tables())
        return tables * charter.matches_per_pairing

    @property
    def unplayed(self) -> int:
        return len(self.unplayed_slots)

    @property
    def to_retry(self) -> int:
        """How many matches the host failed, which must be played before the places are final."""
        return 0 if self.verdict else len(self.charter.host_failed)

    @property
    def swiss_rounds(self) -> int:
        count = len(self.names)
        return min(self.charter.rounds or math.ceil(math.log2(count)), count - 1 + count % 2)

    def stages(self) -> Iterator[Iterable[Slot] | Unpaired]:
        """Each stage's slots. `count` all that can be played before asking for the next.

        Whatever depends on a match that is still missing is left out: the pairing of another Swiss
        round, or the later ties on that side of a knockout.
        """
        if not self.charter.playable:
            return
        if self.charter.format is Format.SWISS:
            yield from self._swiss()
        elif self.charter.format is Format.KNOCKOUT:
            yield from self._knockout()
        else:
            yield self._slots(list(self._tables()))

    def counted(self) -> set[str]:
        """The ids of the matches that count."""
        return {self.results[self.key(slot)].id for met in self.meetings.values() for slot in met}

    def out_of_bracket(self) -> list[str]:
        """In a knockout with a redo, the keys of the results that no longer have a place in it."""
        if self.charter.format is not Format.KNOCKOUT or not any(self._editions):
            return []
        counted = self.counted()
        return sorted(key for key, result in self.results.items() if result.id not in counted)

    def count(self, slot: Slot) -> None:
        """Take account of a slot whose result is there."""
        if not self.sprt:
            self._add(slot)
            return
        # The test looks at whole pairs, in the order of the schedule.
        while not self.verdict:
            slots = [Slot(0, self._next_pair, seats) for seats in ((0, 1), (1, 0))]
            if all(self.key(own) in self.results for own in slots):
                self._judge(slots, self.sprt)
            elif self._next_pair not in self._skipped:
                break
            self._next_pair += 1

    def skip(self, slot: Slot, *, deserted: bool) -> None:
        """Note in the charter that nobody came to a slot's match, or else that the host failed it.

        A deserted match is never played. The other kind is tried again in the next run.
        """
        key = self.key(slot)
        (self.charter.deserted if deserted else self.charter.host_failed).append(key)
        if deserted:
            self._deserted.add(key)
        self._count_unplayed(slot)

    def is_settled(self, slot: Slot) -> bool:
        """Its match was played, or nobody came to it."""
        key = self.key(slot)
        return key in self.results or key in self._deserted

    def recall(self, slot: Slot) -> bool:
        """Take account of a slot if it is not to be played now, and say whether that is so."""
        key = self.key(slot)
        if key in self.results:
            self.count(slot)
        elif key in self._left_unplayed:
            self._count_unplayed(slot)
        return key in self.results or key in self._left_unplayed

    def catch_up(self, finished: bool) -> bool:
        """Count what is stored, for a tournament that isn't being run. Say whether that is all."""
        whole = True
        for stage in self.stages():
            if isinstance(stage, Unpaired):
                return False
            for slot in stage:
                if self.recall(slot) or self.verdict:
                    continue
                if finished:
                    self._count_unplayed(slot)
                else:
                    whole = False
        return whole

    def _count_unplayed(self, slot: Slot) -> None:
        self.unplayed_slots.append(slot)
        if self.key(slot) in self._deserted:
            self.attendance.add(slot.stage, slot.seats, absent=slot.seats)
        if self.sprt:  # A test goes on without the slot's pair.
            self._skipped.add(slot.opening)
            self.count(slot)

    def _tables(self) -> Iterator[tuple[int, Table]]:
        charter, count = self.charter, len(self.names)
        gauntlet = charter.format is Format.GAUNTLET
        if charter.table_size == 2:
            pairs = [(0, other) if other % 2 else (other, 0) for other in range(1, count)]
            yield from ((0, pair) for pair in (pairs if gauntlet else pairings.round_robin(count)))
            return
        rng, rounds = generator(int(charter.seed), "tables"), charter.rounds or 1
        if gauntlet:
            others = pairings.balanced(count - 1, charter.table_size - 1, rounds, rng)
            yield from enumerate((0, *(other + 1 for other in table)) for table in others)
        else:
            yield from enumerate(pairings.balanced(count, charter.table_size, rounds, rng))

    def _slots(
        self, tables: list[tuple[int, Table]], numbers: range | None = None
    ) -> Iterator[Slot]:
        """Seats rotate over each opening. All tables play one opening before any plays the next."""
        size = self.charter.table_size
        numbers = numbers or range(self.charter.matches_per_pairing)
        for first in numbers[::size]:
            for stage, table in tables:
                for turn in range(min(size, numbers.stop - first)):
                    yield Slot(stage, first // size, table[turn:] + table[:turn])

    def _swiss(self) -> Iterator[Iterable[Slot] | Unpaired]:
        charter, scheduled = self.charter, 0
        number_of = {name: number for number, name in enumerate(self.names)}
        for round_ in range(self.swiss_rounds):
            if round_ == len(charter.swiss_rounds):
                if self.to_retry or self.matches + self.unplayed < scheduled:
                    return
                rng = generator(int(charter.seed), f"round {round_}")
                history = list(chain.from_iterable(self.swiss_tables))
                yield Unpaired([halves / 2 for halves in self.halves], history, rng)
            tables = [tuple(number_of[name] for name in t) for t in charter.swiss_rounds[round_]]
            self.swiss_tables.append(tables)
            for (bye,) in (table for table in tables if len(table) == 1):
                self.halves[bye] += 2 * charter.matches_per_pairing
            pairs: list[tuple[int, Table]] = [(round_, t) for t in tables if len(t) == 2]
            scheduled += len(pairs) * charter.matches_per_pairing
            yield self._slots(pairs)

    def _knockout(self) -> Iterator[Iterable[Slot]]:
        sides, each = pairings.bracket(len(self.names)), self.charter.matches_per_pairing
        extra = range(each + each % 2, each + each % 2 + 2)
        while len(sides) > 1:
            round_ = len(self.bracket)
            # Only the first round has byes, so later on a missing side is one that isn't known.
            ties = [
                Tie(pair, [], waiting=round_ > 0 and None in pair)
                for pair in zip(sides[::2], sides[1::2], strict=True)
            ]
            if all(tie.waiting for tie in ties):
                return
            self.bracket.append(ties)
            for numbers in (range(each), extra):
                yield [slot for tie in ties for slot in self._extend(tie, round_, numbers)]
            for place, tie in enumerate(ties):
                if not tie.waiting and self._is_over(tie):
                    self.winners[round_, place] = self._winner(tie, round_)
            sides = [self.winners.get((round_, place)) for place in range(len(ties))]

    def _extend(self, tie: Tie, round_: int, numbers: range) -> list[Slot]:
        """Add the matches with these numbers to a tie, if it needs them, and return their slots."""
        if len(tie.entrants) < 2:
            return []
        slots = list(self._slots([(round_, tuple(tie.entrants))], numbers))
        if not self._is_over(tie):
            # Whether it needs a tie-break isn't known yet, but one that was played still counts.
            slots = [slot for slot in slots if self.key(slot) in self.results]
        elif self._lead(tie):
            return []
        tie.slots.extend(slots)
        if self._kept_winner(tie):
            self._left_unplayed.update(map(self.key, slots))
        return slots

    def _kept_winner(self, tie: Tie) -> str | None:
        return self.charter.kept_winners.get(self.key(tie.slots[0])) if tie.slots else None

    def _is_over(self, tie: Tie) -> bool:
        """None of the matches that the tie has so far is still to be played."""
        if self.charter.scoring is Scoring.ORIGINAL or self._kept_winner(tie):
            return True
        return all(map(self.is_settled, tie.slots))

    def _winner(self, tie: Tie, round_: int) -> int:
        if kept := self._kept_winner(tie):
            return self.names.index(kept)
        lead, attendance = self._lead(tie), self.attendance

        def claim(side: int) -> tuple[int, ...]:
            own_lead = lead if side == tie.sides[0] else -lead
            if self.charter.scoring is Scoring.ORIGINAL:
                return own_lead, -side
            came = attendance.came[round_, side]
            return came > 0, own_lead, came, -side

        return max(tie.entrants, key=claim)

    def _lead(self, tie: Tie) -> int:
        scores = (self.halves_won(slot, tie.sides[0], tie.sides[1]) for slot in tie.slots)
        return sum(halves - 1 for halves in scores if halves is not None)

    def halves_won(self, slot: Slot, one: Any, other: Any) -> int | None:
        """2 if the one came before the other in this slot's match, 1 if level, and 0 if after."""
        result = self.results.get(self.key(slot))
        if not result:
            return None
        mine, theirs = (result.ranks[slot.seats.index(side)] for side in (one, other))
        return (mine <= theirs) + (mine < theirs)

    def _add(self, slot: Slot) -> None:
        result = self.results[self.key(slot)]
        fresh = result.moves_hash not in self._courses
        self._courses.add(result.moves_hash)
        self.matches += 1
        self.repeats += not fresh
        self.attendance.add(slot.stage, slot.seats, [slot.seats[at] for at in result.absent])
        for one, reason in zip(slot.seats, result.faults, strict=False):
            if reason:
                self.faults[one][reason] += 1
        shared = Counter(result.ranks)[1] > 1
        seated = list(zip(slot.seats, result.ranks, strict=True))
        for one, mine in seated:
            self.outcomes[one][2 if mine > 1 else shared] += 1
            for other, theirs in seated:
                if one != other:
                    halves = (mine <= theirs) + (mine < theirs)
                    self.halves[one] += halves
                    if one < other:
                        self.meetings[one, other].append(slot)
                        for sums in (self.sums, self.distinct_sums)[: 1 + fresh]:
                            count, total, squares = sums.get((one, other), (0, 0, 0))
                            sums[one, other] = count + 1, total + halves, squares + halves**2

    def _judge(self, slots: list[Slot], test: Sprt) -> None:
        for slot in slots:
            self._add(slot)
        courses = tuple(self.results[self.key(slot)].moves_hash for slot in slots)
        if courses in self._pair_courses:
            self._repeated_pairs += 1
            if self._repeated_pairs == _MOST_REPEATED_PAIRS:
                self.verdict = "undecided, since the engines keep playing the same matches"
            return
        self._pair_courses.add(courses)
        self._repeated_pairs = 0
        self.pairs[sum(self.halves_won(slot, 0, 1) or 0 for slot in slots)] += 1
        (lower, upper), llr = test.bounds(), test.llr(self.pairs)
        if not lower < llr < upper:
            self.verdict = "H1 accepted" if llr >= upper else "H0 accepted"
