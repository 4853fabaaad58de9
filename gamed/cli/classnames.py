"""Finding the names in a class list, as a spreadsheet saves it or a person types it."""

import csv
import io
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gamed.core.accounts import appearance, folded
from gamed.util.files import as_text, read_bytes
from gamed.util.invisible import without_needless_invisible
from gamed.util.text import NAME_LENGTH, NAME_RULE, clean, excerpt
from gamed.util.user_file import BadFile
from gamed.util.wording import nearest

_DELIMITERS = ",;\t|"
_WHOLE = ("account", "fullname", "studentname")
_GIVEN = ("firstname", "givenname", "forename", "vorname", "prénom", "nombre")
_FAMILY = ("lastname", "familyname", "surname", "nachname", "nom", "apellido")
_OTHERS = ("student", "player", "team", "username", "email")
_HEADING_WITHIN = 10
_TITLE_LINES = 3

_RULE = re.compile(r"[-=_:+*]{3,}")
_REMARK = re.compile(r"# .*|```.*|sep=.?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"((sub|grand )?totals?|(overall|class) average|points possible)(\W*\d.*|\W*)"
    r"|\d+ (students|names|rows)",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"\b(class|course|section|group|period|grade|year|term|semester|list|roster|register|report"
    r"|names?|students|student id|pupils?|participants?|entrants?|members?|logins?|club|contest"
    r"|tournament|(19|20)\d\d|(?-i:[A-Z]{2,4}) ?\d{3})\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(\d+|\b\w)$")
_BULLET = re.compile(r"(\d+[.)]|[-*\u2022\u2013]) ")
_FAILED_FORMULA = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!|NAME\?)")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def text(self, columns: list[int]) -> str:
        return " ".join(self.cells[at] for at in columns if at < len(self.cells)).strip()


class _Fault(Exception):
    """Its arguments are a line, and what is wrong there."""


def read_names(path: Path, column: str | None = None) -> list[str]:
    """Raises `BadFile` with every fault."""
    try:
        text = as_text(read_bytes(path, 1), '"CSV UTF-8"')
        if "\0" in text:
            raise ValueError('isn\'t text in UTF-8; save the file as "CSV UTF-8"')
        heading, columns, rows = _table(text, column)
    except ValueError as error:
        raise BadFile(f"{path}: {error}") from None
    except _Fault as fault:
        raise BadFile("{}:{}: {}".format(path, *fault.args)) from None
    wishes = [row.text(columns) for row in rows]
    if all(map(_BULLET.match, wishes)):
        wishes = [wish.split(" ", 1)[1] for wish in wishes]
    names: dict[str, tuple[int, str]] = {}
    faults = []
    for (line, cells), wish in zip(rows, wishes, strict=True):
        name = clean(without_needless_invisible(wish), NAME_LENGTH + 1)
        headed = " and ".join(heading[at] for at in columns)
        if any(cells[len(heading) :]):
            faults.append(f"{path}:{line}: has more cells than the heading; quote the name")
        elif not 0 < len(name) <= NAME_LENGTH:
            found = f"'{excerpt(wish, 70)}'" if wish else "nothing"
            faults.append(f"{path}:{line}: {NAME_RULE}, and under {headed} is {found}")
        elif failed := _FAILED_FORMULA.search(name):
            faults.append(f"{path}:{line}: {failed[0]} is a formula's error, not a name")
        elif (first := names.setdefault(appearance(name), (line, name))[0]) != line:
            faults.append(
                f"{path}:{line}: {name} is on line {first} too; tell them apart, or use --column"
            )
    if faults or not names:
        raise BadFile("\n".join(faults) or f"{path}: has no names")
    return [name for _, name in names.values()]


def _table(text: str, column: str | None) -> tuple[list[str], list[int], list[Row]]:
    """The heading's cells, the columns that make up a name, and the rows that should have one."""
    readings = {delimiter: _rows(text, delimiter, strict=False) for delimiter in _DELIMITERS}
    headings = {key: row for key, rows in readings.items() if (row := _heading(rows, column))}
    if not headings:
        if column:
            tops = (row.filled() for rows in readings.values() for row in rows[:_HEADING_WITHIN])
            widest: list[str] = max(tops, key=len, default=[])
            hint = nearest(column, widest)
            raise ValueError(f"no column is headed {column}; {excerpt(hint, 400)}")
        return ["name"], [0], _bare(text, readings)
    delimiter = max(headings, key=lambda key: len(headings[key].cells))
    heading, rows = headings[delimiter], _rows(text, delimiter, strict=True)
    if not column:
        _refuse_guess(heading, [row for row in rows if row.line < heading.line])
    columns = _name_columns(heading, column)
    rows = [
        row
        for row in rows
        if row.line > heading.line and _keys(row) != _keys(heading) and not _is_aside(row, columns)
    ]
    for whole in set(_find(heading, "name")) & set(columns):
        # Beside a first name or a surname, it may be the other half or the whole.
        if all(set(row.text(columns).split()) == set(row.text([whole]).split()) for row in rows):
            columns = [whole]
    return heading.cells, columns, rows


def _rows(text: str, delimiter: str, *, strict: bool) -> list[Row]:
    """Those that aren't blank or a ruled line."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [" ".join(cell.split()) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Fault(line, f"a quote is out of place ({error})") from None
    return [row for row in rows if row.filled() and not _RULE.fullmatch("".join(row.cells))]


def _is_aside(row: Row, columns: list[int]) -> bool:
    first, name = row.filled()[0], row.text(columns)
    if _SUMMARY.fullmatch(first):
        # A team may be called Total.
        return first in name or not name[:1].isalpha()
    return bool(_REMARK.fullmatch(first))


def _key(cell: str) -> str:
    return re.sub(r"[\W_]", "", folded(cell))


def _keys(row: Row) -> list[str]:
    return list(map(_key, row.cells))


def _find(row: Row, *headings: str) -> list[int]:
    return [
        at
        for at, key in enumerate(_keys(row))
        if key in headings or key.removesuffix("s") in headings
    ]


def _sure_columns(row: Row) -> list[int]:
    given, family = _find(row, *_GIVEN)[:1], _find(row, *_FAMILY)[:1]
    if whole := _find(row, *_WHOLE)[:1]:
        return whole
    if given and family:
        return given + family
    name = _find(row, "name")[:1]
    return name and given + name + family


def _name_columns(row: Row, column: str | None) -> list[int]:
    if column:
        return _find(row, _key(column))[:1]
    return _sure_columns(row) or _find(row, *_OTHERS)


def _rank(row: Row) -> tuple[bool, bool]:
    """How much it looks like a heading."""
    return bool(_sure_columns(row)), not _is_label(row)


def _is_label(row: Row) -> bool:
    """Such as `Students` alone, or `Name:` and the course's, which may stand above the heading."""
    return len(row.filled()) == 1 or row.filled()[0].endswith(":")


def _heading(rows: list[Row], column: str | None) -> Row | None:
    found = [row for row in rows[:_HEADING_WITHIN] if _name_columns(row, column)]
    if found and _is_label(found[0]):
        return max(found, key=_rank)
    return next(iter(found), None)


def _refuse_guess(heading: Row, above: list[Row]) -> None:
    columns, keys, sure = _name_columns(heading, None), _keys(heading), _sure_columns(heading)
    word = heading.cells[columns[0]]
    if keys.count(keys[columns[0]]) > 1:
        why = f"two columns are headed {word}; put the names in one, or rename the other"
    elif sure:
        return
    elif len(columns) > 1:
        choices = " or ".join(heading.cells[at] for at in columns)
        why = f"names could be under {choices}; pick one with --column"
    elif _find(heading, "email"):
        why = "accounts' names are public; to use addresses all the same, add --column email"
    elif (
        len(heading.filled()) == 1
        and above
        and above[-1].line == heading.line - 1
        and not any(_is_title(row) or _is_aside(row, columns) for row in above)
    ):
        why = (
            f"{word} may be a name or the heading; put the heading name on the first line, "
            "or pick this one with --column"
        )
    else:
        return
    raise _Fault(heading.line, why)


def _is_title(row: Row) -> bool:
    text = row.filled()[0]
    return bool(text.endswith(":") or _TITLE.search(text) or _find(row, *_GIVEN, *_FAMILY))


def _bare(text: str, readings: dict[str, list[Row]]) -> list[Row]:
    """The rows of a list with no heading, each as one cell."""
    for row in (row for rows in readings.values() for row in rows):
        if len(row.filled()) > 1 and not _is_aside(row, [0]):
            raise _Fault(
                row.line,
                "has several cells, and no column is headed name; add a heading, "
                "pick one with --column, or put names that have a comma in quotes",
            )
    # A spreadsheet pads the rows with its own delimiter.
    delimiter = max(readings, key=lambda key: sum(len(row.cells) for row in readings[key]))
    lines = "\n".join(text.splitlines())  # A word processor has line breaks of its own.
    rows = [Row(row.line, row.filled()) for row in _rows(lines, delimiter, strict=True)]
    rows = [row for row in rows if not _is_aside(row, [0])]
    if title := _likely_title(rows):
        raise _Fault(
            title.line,
            f"'{excerpt(title.cells[0], 60)}' looks like a title; delete it, or put the heading "
            "name on the line above the first name",
        )
    return rows


def _likely_title(rows: list[Row]) -> Row | None:
    """Nothing tells a title from a name for certain, so the user is asked."""
    gaps = [at for at in range(1, len(rows)) if rows[at].line > rows[at - 1].line + 1]
    first_block, second_end, *_ = (*gaps, len(rows), len(rows))
    if first_block <= _TITLE_LINES and second_end - first_block >= 3 * first_block - 1 > 0:
        return rows[0]
    for at, (row, below) in enumerate(pairwise(rows)):
        text = row.cells[0]
        numbered = _NUMBER.sub("", text) == _NUMBER.sub("", below.cells[0])  # Group 1, Group 2
        if (at == 0 or at in gaps or text.endswith(":")) and _is_title(row) and not numbered:
            return row
    return None
