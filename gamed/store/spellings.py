"""Finding the stored names that differ from a typed one only in letter case.

The index on names tells cases apart, and an index that didn't would be a change of format. So the
name is followed through the index a letter at a time, keeping each beginning that some stored name
has. The time that takes depends on the length of the name, and not on the size of the store.
"""

from sqlalchemy import Connection, bindparam, select

from gamed.store.schema import seats
from gamed.util.text import NAME_LENGTH

_MOST_SPELLINGS = 8
_FIRST_NAME_FROM = (
    select(seats.c.name).where(seats.c.name >= bindparam("start")).order_by(seats.c.name).limit(1)
)


def stored_spellings(db: Connection, name: str) -> list[str]:
    """Up to eight names of players that are this one in some letter case."""
    if len(name) > NAME_LENGTH:
        return []

    def first_name_from(start: str) -> str:
        return db.scalar(_FIRST_NAME_FROM, {"start": start}) or ""

    beginnings = [""]
    for letter in name:
        cases = dict.fromkeys((letter, letter.lower(), letter.upper()))
        longer = (beginning + case for beginning in beginnings for case in cases)
        found = [start for start in longer if first_name_from(start).startswith(start)]
        beginnings = found[:_MOST_SPELLINGS]
    return [spelling for spelling in beginnings if first_name_from(spelling) == spelling]
