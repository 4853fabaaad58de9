"""The places in a tournament's schedule, and the stored result that belongs to each."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import msgspec

from gamed.core.record import Record
from gamed.tournaments.pairings import Pairing
from gamed.tournaments.stored import StoredTournament


class Slot(NamedTuple):
    """One match in the schedule, whether or not it has been played."""

    round: int
    opening: int
    seats: Pairing
    """The entrants' numbers, in the order of their seats."""


class MatchResult(NamedTuple):
    """As much of a finished match as the standings need. Each tuple is by seat."""

    id: str
    ranks: tuple[int, ...]
    moves_hash: str
    faults: tuple[str | None, ...] = ()
    """The reason for each loss by a fault."""
    absent: tuple[int, ...] = ()
    """The seats whose entrants didn't come."""

    @classmethod
    def of(cls, record: Record) -> Self:
        fixture = record.fixture
        assert fixture
        faults = tuple(
            player.fault.reason.value if player.fault else None for player in record.players
        )
        return cls(record.id, record.ranks, fixture.moves_hash, faults, fixture.absent)


def half_points(rank: int, rival_rank: int) -> int:
    """2 for coming before a rival, 1 for coming level, and 0 for coming after."""
    return (rank <= rival_rank) + (rank < rival_rank)


def half_points_at_table(rank: int, ranks: Sequence[int]) -> int:
    """What a seat wins against all its rivals. `ranks` has every seat's rank, its own too."""
    return sum(half_points(rank, other) for other in ranks) - half_points(rank, rank)


def make_key(
    group: int | str, number: int, names: Sequence[str], redo_counts: Mapping[str, int]
) -> str:
    """A match's identity in the store. It changes when one of its entrants is redone.

    In a schedule, `group` is the round and `number` is the opening.
    """
    counts = [redo_counts.get(name, 0) for name in names]
    return msgspec.json.encode([group, number, names]).decode() + (
        str(counts) if any(counts) else ""
    )


def read_key(key: str) -> tuple[int | str, int, list[str]]:
    """The group, the number and the names that a key was made from."""
    group, number, names = json.JSONDecoder().raw_decode(key)[0]
    return group, number, names


def derive_seed(seed: str, purpose: str) -> str:
    """A seed for one purpose, from which the tournament's own can't be worked out."""
    return str(int.from_bytes(hashlib.sha256(f"{seed} {purpose}".encode()).digest()[:16]))


class SlotResults:
    """Finds each slot's result, and knows which slots are to stay unplayed.

    A match is stored under its slot's key. `by_key` may also hold results that are no longer in the
    schedule, such as those from before a redo, and they are then never looked up.
    """

    def __init__(self, stored: StoredTournament, by_key: dict[str, MatchResult]) -> None:
        self.by_key = by_key
        self._stored = stored
        self._names = [entrant.name for entrant in stored.playing_entrants]
        self._redo_counts = stored.redo_counts
        self._deserted = set(stored.deserted)
        self._left_unplayed = self._deserted | set(stored.host_failed)

    def seed_name(self, slot: Slot) -> str:
        """The text that the slot's seed is derived from. A redo doesn't change it."""
        return make_key(slot.round, slot.opening, self.names(slot), {})

    def key(self, slot: Slot) -> str:
        return make_key(slot.round, slot.opening, self.names(slot), self._redo_counts)

    def names(self, slot: Slot) -> list[str]:
        return [self._names[number] for number in slot.seats]

    def get(self, slot: Slot) -> MatchResult | None:
        return self.by_key.get(self.key(slot))

    def __getitem__(self, slot: Slot) -> MatchResult:
        return self.by_key[self.key(slot)]

    def __setitem__(self, slot: Slot, result: MatchResult) -> None:
        self.by_key[self.key(slot)] = result

    def half_points_won(self, slot: Slot, one: int, rival: int) -> int:
        """What one entrant scored against another, in a slot that has a result."""
        ranks = self[slot].ranks
        return half_points(ranks[slot.seats.index(one)], ranks[slot.seats.index(rival)])

    def give_up(self, slot: Slot, *, deserted: bool) -> None:
        """Record that nobody came to the slot's match, or else that the host failed it.

        A deserted match is never played. One that the host failed is tried again in the next run.
        """
        key = self.key(slot)
        if deserted:
            self._stored.deserted.append(key)
            self._deserted.add(key)
        else:
            self._stored.host_failed.append(key)

    def leave_unplayed(self, slot: Slot) -> None:
        """Don't play this slot if it has no result, but record nothing about it."""
        self._left_unplayed.add(self.key(slot))

    def is_left_unplayed(self, slot: Slot) -> bool:
        return self.key(slot) in self._left_unplayed

    def is_deserted(self, slot: Slot) -> bool:
        return self.key(slot) in self._deserted

    def half_points_by_entrant(self, slots: Iterable[Slot]) -> Counter[int]:
        """What each entrant has won in these slots, against all the others at its table."""
        halves = Counter[int]()
        for slot in slots:
            if result := self.get(slot):
                ranks = result.ranks[: len(slot.seats)]
                for entrant, rank in zip(slot.seats, ranks, strict=True):
                    halves[entrant] += half_points_at_table(rank, ranks)
        return halves

    def is_settled(self, slot: Slot) -> bool:
        """Whether its match was played, or nobody came to it."""
        return bool(self.get(slot)) or self.is_deserted(slot)
