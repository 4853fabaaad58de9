"""Finds the hand-ins in a folder or an archive, which may be a learning platform's download."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gamed.engines.hand_ins import file_kinds, members, platforms, recipes, repairs
from gamed.engines.hand_ins.limits import BadHandIn, HandInLimits
from gamed.engines.hand_ins.members import Member, MemberKind
from gamed.engines.hand_ins.reading_budget import ReadingBudget
from gamed.util.text import excerpt

# An archive of hand-ins is the organiser's own, and may be this many times as large as one of them.
_DOWNLOAD_FACTOR = 100
# A folder that has one of these is one bot's, and not a folder of hand-ins.
_SIGNS_OF_ONE_BOT = frozenset({"bot.yaml", "bot.py", "main.py", *recipes.PROJECT_FILES})


class _Item(NamedTuple):
    """A file or a folder at the top of a folder or an archive."""

    name: str
    is_folder: bool
    list_members: Callable[[], Iterable[Member]]
    """Lists the item itself and all beneath it. Each path begins with its name."""
    path: Path
    """Where it is on the disk, or else the archive that it is in."""
    is_on_disk: bool = True


@dataclass
class HandIn:
    """One author's files, before they are unpacked."""

    name: str
    student_id: str | None = None
    late: bool | None = None
    _items: list[tuple[_Item, str]] = field(default_factory=list)
    """Each item with the name that it gets. A folder with no name gives just its contents."""

    @classmethod
    def at(cls, path: Path, secrets: Collection[Path] = ()) -> "HandIn":
        """The hand-in that is this folder, archive or file. `secrets` are never read."""
        return _of_one_item(_item_on_disk(path, secrets))

    @property
    def paths(self) -> list[Path]:
        """Where its files are on the disk."""
        return [Path(os.path.realpath(item.path)) for item, _ in self._items]

    @property
    def folder(self) -> Path | None:
        """If it is just one folder on the disk, this is that folder, as it was named."""
        if len(self._items) == 1:
            item, name = self._items[0]
            if item.is_on_disk and item.is_folder and not name:
                return item.path
        return None

    def add_upload(self, item: _Item, upload: platforms.Upload) -> None:
        self.late = self.late or upload.late
        if upload.file_name is None:
            return
        self._items.append((item, upload.file_name))
        # A data file may really be called part-2.txt, so it is kept under that name too.
        if upload.renamed_to and not _could_be_a_program(upload.file_name):
            self._items.append((item, upload.renamed_to))

    def members(self) -> Iterator[Member]:
        """Its files, each with its path inside the hand-in."""
        for item, name in self._items:
            top = (name,) if name else ()
            for member in item.list_members():
                if parts := top + member.parts[1:]:
                    yield member._replace(parts=parts)


@dataclass
class Listing:
    """What a folder or an archive of hand-ins holds."""

    hand_ins: list[HandIn] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences for the organiser, such as one for each item that is no hand-in."""


@contextmanager
def opened(path: Path, limits: HandInLimits, secrets: Collection[Path]) -> Iterator[Listing]:
    """List the hand-ins, which can be read until the block ends. Raises `BadHandIn` or OSError."""
    with ExitStack() as stack:
        if file_kinds.is_readable_archive(path.name) and not path.is_dir():
            larger = {key: getattr(limits, key) * _DOWNLOAD_FACTOR for key in ("unpacked", "files")}
            budget = ReadingBudget(limits.model_copy(update=larger))
            listed = stack.enter_context(members.in_archive(path, budget))
            items = _items_in_archive(listed, path)
        elif path.is_file():
            raise BadHandIn("should be a folder, or a zip or tar.gz file")
        else:
            inside = (
                item for item in path.iterdir() if Path(os.path.realpath(item)) not in secrets
            )
            items = [_item_on_disk(item, secrets) for item in inside]
        yield _listing(sorted(items, key=lambda item: item.name))


def _item_on_disk(path: Path, secrets: Collection[Path]) -> _Item:
    return _Item(path.name, path.is_dir(), partial(members.in_folder, path, secrets), path)


def _items_in_archive(listed: list[Member], archive: Path) -> list[_Item]:
    """The items at the top of an archive, or inside the folders that only wrap them."""
    by_item = _by_first_part(listed)
    while len(by_item) == 1 and not platforms.read_names(by_item, ()):
        (inside,) = by_item.values()
        inner = _by_first_part(member._replace(parts=member.parts[1:]) for member in inside)
        if not inner or _SIGNS_OF_ONE_BOT & {name.lower() for name in inner}:
            break
        by_item = inner
    return [
        _Item(name, _is_folder(inside), inside.copy, archive, is_on_disk=False)
        for name, inside in by_item.items()
    ]


def _by_first_part(listed: Iterable[Member]) -> dict[str, list[Member]]:
    groups = defaultdict(list)
    for member in listed:
        if member.parts and not _is_hidden(member.parts[0]):
            groups[member.parts[0]].append(member)
    return groups


def _is_folder(inside: list[Member]) -> bool:
    return any(len(member.parts) > 1 or member.kind is MemberKind.FOLDER for member in inside)


def _is_hidden(name: str) -> bool:
    return name != ".." and (name.startswith(".") or members.never_counts(name))


def _listing(items: list[_Item]) -> Listing:
    items = [item for item in items if not _is_hidden(item.name)]
    folders = {item.name for item in items if item.is_folder}
    uploads = platforms.read_names(folders, [item.name for item in items if not item.is_folder])
    listing, students = Listing(), dict[str, HandIn]()
    if uploads:
        listing.notes.append(f"Read as a download from {next(iter(uploads.values())).platform}.")
    # A later upload comes later, so that it replaces an earlier file of the same name.
    for item in sorted(
        (item for item in items if item.name in uploads), key=lambda item: uploads[item.name].number
    ):
        upload = uploads[item.name]
        new_student = HandIn(upload.student, upload.student_id, upload.late)
        students.setdefault(upload.student_id, new_student).add_upload(item, upload)
    for item in items:
        if item.name in uploads:
            if student := students.pop(uploads[item.name].student_id, None):
                listing.hand_ins.append(student)
        elif why := _why_skipped(item, folders):
            listing.notes.append(f"Skipped: {excerpt(item.name)} ({why})")
        else:
            listing.hand_ins.append(_of_one_item(item))
    return listing


def _why_skipped(item: _Item, folders: Collection[str]) -> str | None:
    if item.name in ("/", ".."):
        return "a path that leads out of the archive"
    if item.is_folder:
        return "its name begins with __" if item.name.startswith("__") else None
    if not (_could_be_a_program(item.name) or _has_no_suffix_and_runs(item)):
        return "no program"
    if file_kinds.without_suffix(item.name) in folders:
        return "there is a folder of that name"
    return None


def _could_be_a_program(name: str) -> bool:
    return file_kinds.is_archive(name) or recipes.is_source(repairs.without_txt(name))


def _has_no_suffix_and_runs(item: _Item) -> bool:
    if "." in item.name:
        return False
    try:
        with members.reporting_damage(item.name):
            for member in item.list_members():
                with member.open() as file:
                    return file.read(4).startswith((b"#!", file_kinds.ELF_MARK))
    except (OSError, BadHandIn):
        return True  # It gets a row, which will say why it can't be read.
    return False


def _of_one_item(item: _Item) -> HandIn:
    if item.is_folder:
        return HandIn(item.name, _items=[(item, "")])
    return HandIn(
        file_kinds.without_suffix(repairs.without_txt(item.name)), _items=[(item, item.name)]
    )
