"""Keeps a resumed tournament's field as it was, where its hand-ins could now be read otherwise."""

import re
from collections.abc import Collection

from gamed.engines.entrant import Entrant
from gamed.engines.hand_ins.names import Names
from gamed.tournaments.stored import StoredTournament


def keep_field(entrants: list[Entrant], old: StoredTournament, redo: Collection[str]) -> list[str]:
    """Change `entrants` to fit the stored ones, and return the names of any that were removed."""
    _keep_students_names(entrants, old)
    if not old.only_folders:
        return []
    stored_names = {entrant.name for entrant in old.entrants}
    for entrant in entrants:
        former_names = (name for name in entrant.names_as_folder if name in stored_names)
        entrant.name = next(former_names, entrant.name)
    of_folders = {entrant.name for entrant in entrants if entrant.names_as_folder}
    allowed = stored_names.union(redo) - of_folders

    def stays(entrant: Entrant) -> bool:
        return not entrant.is_hand_in or bool(entrant.names_as_folder) or entrant.name in allowed

    removed = [entrant.name for entrant in entrants if not stays(entrant)]
    entrants[:] = filter(stays, entrants)
    return removed


def _keep_students_names(entrants: list[Entrant], old: StoredTournament) -> None:
    """A student keeps their name even if a later download has a namesake before them."""
    by_id = {one.student_id: one.name for one in old.entrants if one.student_id}
    others = [entrant.name for entrant in entrants if not entrant.student_id]
    names = Names([*others, *by_id.values()])
    for student in entrants:
        if student.student_id in by_id:
            student.name = by_id[student.student_id]
        elif student.student_id:
            student.name = names.claim(re.sub(r" \(\d+\)$", "", student.name))
