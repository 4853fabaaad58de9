"""What is stored of a tournament beside its matches, and which changes a resume can bear."""

from collections.abc import Collection, Iterator
from enum import IntEnum, StrEnum
from typing import Any

import msgspec


class Format(StrEnum):
    ROUND_ROBIN = "round_robin"
    GAUNTLET = "gauntlet"
    SWISS = "swiss"
    KNOCKOUT = "knockout"


class State(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"
    FINISHED = "finished"


class Scoring(IntEnum):
    """The rules by which places are worked out. A finished tournament keeps the ones it had."""

    ORIGINAL = 1
    """As in gamed 0.2: absence isn't looked at, and Buchholz adds each opponent met, once."""
    CURRENT = 2


class Entry(msgspec.Struct, kw_only=True):
    name: str
    prints: dict[str, str]
    """Hashes of its files, and under the empty name, of how the tournament's file describes it."""
    version_hash: str | None = None
    """The version that plays its matches, if it is a local engine."""
    edition: int = 0
    """Rises when its matches are to be played again. Only those of the latest edition count."""
    redoing: bool = False
    """The tournament hasn't finished since `edition` rose."""
    withdrawn: str | None = None
    """Why it isn't playing."""
    log: str = ""


class StoredTournament(msgspec.Struct, kw_only=True):
    name: str
    game: str
    settings: dict[str, Any]
    format: Format
    table_size: int
    matches_per_pairing: int
    rounds: int | None
    ponder: bool
    sprt: dict[str, float] | None
    openings: str
    """A hash of the first of them."""
    book: str = ""
    """Where they come from a file, a hash of far more of them."""
    seed: str
    entries: list[Entry]
    swiss_rounds: list[list[list[str]]] = []
    """The tables of each round that has been paired."""
    paused: bool = False
    deserted: list[str] = []
    """The keys of the matches that nobody came to."""
    host_failed: list[str] = []
    """The keys of the matches that the latest run gave up because the host failed them."""
    scoring: Scoring = Scoring.CURRENT
    kept_winners: dict[str, str] = {}
    """Who won the knockout ties that may not be decided again, by the key of their first match."""
    out_of_bracket: list[str] = []
    """The keys of the matches that a redo left out of a knockout, as of its last finish."""

    @property
    def field(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.withdrawn]

    @property
    def playable(self) -> bool:
        """Enough entrants can start, and a gauntlet has the one who runs it."""
        lacks_first = self.format is Format.GAUNTLET and self.entries[0].withdrawn
        return len(self.field) >= self.table_size and not lacks_first

    @property
    def open_ended(self) -> bool:
        """An entrant can join late without changing anyone else's matches."""
        everyone_meets = self.format in (Format.ROUND_ROBIN, Format.GAUNTLET)
        return everyone_meets and self.table_size == 2 and not self.matches_per_pairing % 2


_FIXED = ("game", "format", "table_size", "ponder", "sprt", "openings", "seed")


def spoilers(
    old: StoredTournament, new: StoredTournament, redo: Collection[str], loose: Collection[str]
) -> Iterator[str]:
    """Name each change that would spoil the stored results.

    The entrants in `loose` could write to their own folders, so a new file there is no change.
    """
    for key in _FIXED:
        if getattr(old, key) != getattr(new, key):
            yield f"{key} has changed"
    if old.book and old.book != new.book and old.openings == new.openings:
        yield "openings has changed"
    for key, value in new.settings.items():
        if old.settings.get(key, value) != value:
            yield f"settings.{key} has changed from {old.settings[key]} to {value}"
    grown = old.open_ended and new.open_ended and new.matches_per_pairing > old.matches_per_pairing
    if new.matches_per_pairing != old.matches_per_pairing and not grown:
        yield f"matches_per_pairing has changed from {old.matches_per_pairing}"
    more_rounds = old.format is Format.SWISS and (new.rounds or 0) >= len(old.swiss_rounds)
    if new.rounds != old.rounds and not more_rounds:
        yield f"rounds has changed from {old.rounds}"
    before = {entry.name: entry for entry in old.entries}
    after = {entry.name: entry for entry in new.entries}
    for name, was in before.items():
        if was.withdrawn:
            continue
        if name not in after:
            yield f"{name} is no longer an entrant"
            continue
        prints = after[name].prints
        files = was.prints if name in loose else was.prints | prints
        if name not in redo and (
            changed := [f for f in files if was.prints.get(f) != prints.get(f)]
        ):
            what = ", ".join(file or "its entry in the file" for file in changed[:5])
            yield f"{name} has changed ({what}); --redo {name} plays its matches again"
    if not old.open_ended:
        yield from (f"{name} is a new entrant" for name in after if name not in before)
        if [name for name in after if name in before] != [name for name in before if name in after]:
            yield "the entrants are in another order"
    elif old.format is Format.GAUNTLET and old.entries[0].name != new.entries[0].name:
        yield f"{old.entries[0].name} is no longer the first entrant"
