"""Reads the names that Moodle and Canvas give to the items of a download of hand-ins."""

import re
from collections.abc import Collection
from typing import NamedTuple

_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<id>\d{1,18})_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d{0,17})_"
    r"(?:(?P<upload>[1-9]\d{0,17})_(?!\d\d\.)(?P<file>.+)|(?:text|link)\.html)",
    re.DOTALL,
)
_SENT_AGAIN = re.compile(
    r"(?<=.)-(?:\d{1,3}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]+$|$)"
)


class Upload(NamedTuple):
    """What an item's name says about it."""

    platform: str
    student: str
    student_id: str
    file_name: str | None
    """The name that the student gave it. It is empty for a folder that holds all their files, and
    None for something that was typed into the platform."""
    late: bool | None = None
    """Only Canvas says this."""
    number: int = 0
    """Canvas gives a later upload a higher number."""
    renamed_to: str | None = None
    """The name that Canvas gave a file that was sent again, if it looks like one."""


def read_names(folders: Collection[str], files: Collection[str]) -> dict[str, Upload]:
    """The uploads among these items, by the item's name. Other items are left out."""
    uploads = {name: upload for name in (*folders, *files) if (upload := _from_moodle(name))}
    canvas = {name: upload for name in files if (upload := _from_canvas(name))}
    is_most = 2 * len(canvas) > len(folders) + len(files)
    return (
        canvas
        if is_most and len(canvas) > len(uploads) and _could_be_canvas(canvas.values())
        else uploads
    )


def _could_be_canvas(uploads: Collection[Upload]) -> bool:
    """Ordinary names with dates or other numbers have Canvas's form too, but break its rules."""
    students = {(upload.student_id, upload.student) for upload in uploads}
    ids = {student_id for student_id, _ in students}
    # Files such as hw_3_1_ann.py and hw_3_2_bob.py would all be taken for one student's.
    return len(ids) == len(students) and (len(ids) > 1 or len(min(ids)) > 2)


def _from_moodle(name: str) -> Upload | None:
    found = _MOODLE.fullmatch(name)
    if not found:
        return None
    file_name = (found["file"] or "") if found["kind"] == "file" else None
    return Upload("Moodle", found["name"], found["id"], file_name)


def _from_canvas(name: str) -> Upload | None:
    found = _CANVAS.fullmatch(name)
    if not found:
        return None
    given = found["file"]
    original = given and _SENT_AGAIN.sub("", given)
    return Upload(
        "Canvas",
        found["name"],
        found["id"],
        original,
        late=bool(found["late"]),
        number=int(found["upload"] or 0),
        renamed_to=given if given != original else None,
    )
