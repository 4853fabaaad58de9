"""Keeps a resumed tournament's field as it was, where its hand-ins could now be read otherwise."""

import re
from collections.abc import Collection

from gamed.engines.entrants import Entrant
from gamed.engines.hand_ins.names import Names
from gamed.tournaments.stored import StoredTournament


def keep_field(entrants: list[Entrant], old: StoredTournament, redo: Collection[str]) -> list[str]:
    """Change `entrants` to fit the stored ones, and return the names of any that were removed."""
    _keep_names(entrants, old)
    if not old.only_folders:
        return []
    known = {entrant.name for entrant in old.entrants}.union(redo)
    removed = [
        entrant.name
        for entrant in entrants
        if entrant.is_hand_in and not entrant.name_as_folder and entrant.name not in known
    ]
    entrants[:] = [entrant for entrant in entrants if entrant.name not in removed]
    return removed


def _keep_names(entrants: list[Entrant], old: StoredTournament) -> None:
    """A student keeps their name even if a later download has a namesake before them."""
    by_student = {one.student_id: one.name for one in old.entrants if one.student_id}
    stored_names = {one.name for one in old.entrants}
    newcomers = []
    for student in (entrant for entrant in entrants if entrant.student_id):
        if student.student_id in by_student:
            student.name = by_student[student.student_id]
        elif old.only_folders and student.name_as_folder in stored_names:
            student.name = student.name_as_folder or ""
        else:
            newcomers.append(student)
    if newcomers:
        others = {entrant.name for entrant in entrants if not entrant.student_id}
        names = Names(stored_names | others)
        for student in newcomers:
            student.name = names.claim(re.sub(r" \(\d+\)$", "", student.name))
