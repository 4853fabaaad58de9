"""Finds the names in a class list, which is a CSV file or a bare list with a name on each line.

"A class list" in docs/service.md says which forms are read. Every name becomes an account, so a
list that can be read in two ways is refused, with a message that says how to settle it.
"""

import csv
import io
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from gamed.core.accounts import appearance, folded
from gamed.util.files import as_text, read_bytes
from gamed.util.invisible import without_needless_invisible
from gamed.util.text import exact_name, excerpt
from gamed.util.user_file import BadFile
from gamed.util.wording import nearest

_DELIMITERS = ",;\t"
_ROWS_SEARCHED_FOR_HEADING = 10
# Headings are written here as `_heading_key` gives them.
_FULL_NAME_HEADINGS = ("account", "fullname", "studentname")
# One of these is used only if `_preferred_columns` finds nothing.
_FALLBACK_HEADINGS = ("student", "player", "team", "username", "email")

_NUMBERING = re.compile(r"\d+[.)] ")
_RULED_LINE = re.compile(r"[-=_:+*]{3,}")
_TOTAL = re.compile(
    r"((sub|grand )?totals?|(overall|class) average|points possible)(\W*\d.*|\W*)"
    r"|\d+ (students|names|rows)",
    re.IGNORECASE,
)

# The remaining patterns never choose a name. They only show when to stop and ask.
_HALF_NAME_HEADING = re.compile(
    r"(first|given|fore|vor|last|family|sur|nach)name|(pré)?nom|nombre|apellido"
)
_TITLE = re.compile(
    r":$|\b(class|course|section|group|period|grade|year|term|semester|list|roster|register|report"
    r"|names?|students|student id|pupils?|participants?|entrants?|members?|logins?|club|contest"
    r"|tournament|(19|20)\d\d|(?-i:[A-Z]{2,4}) ?\d{3})\b",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[-*#\u2022\u2013] |```|sep=", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!|NAME\?)")


@dataclass
class _Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def keys(self) -> list[str]:
        return [_heading_key(cell) for cell in self.cells]

    def text(self, columns: list[int]) -> str:
        return " ".join(self.cells[at] for at in columns if at < len(self.cells)).strip()


class _Problem(Exception):
    """Something on one line that stops the whole list from being read."""

    def __init__(self, line: int, why: str) -> None:
        super().__init__(f"{line}: {why}")


def read_names(path: Path, column: str | None = None) -> list[str]:
    """Return the names, from the `column` with that heading if one is given. Raises `BadFile`."""
    try:
        text = as_text(read_bytes(path, 1), '"CSV UTF-8"')
        if "\0" in text:
            raise ValueError('isn\'t text in UTF-8; save the file as "CSV UTF-8"')
        heading, columns, rows = _read_table(text, column)
    except ValueError as error:
        raise BadFile(f"{path}: {error}") from None
    except _Problem as problem:
        raise BadFile(f"{path}:{problem}") from None
    numbered = all(_NUMBERING.match(row.text(columns)) for row in rows)
    names, problems = [], []
    first_lines: dict[str, int] = {}
    for row in rows:
        try:
            name = _name_in(row, heading, columns, numbered)
            first = first_lines.setdefault(appearance(name), row.line)
            if first != row.line:
                raise ValueError(f"{name} is on line {first} too; tell them apart, or use --column")
            names.append(name)
        except ValueError as error:
            problems.append(f"{path}:{row.line}: {error}")
    if problems or not names:
        raise BadFile("\n".join(problems) or f"{path}: has no names")
    return names


def _name_in(row: _Row, heading: _Row, columns: list[int], numbered: bool) -> str:
    """The row's name. Raises ValueError if it has none that is fit for an account."""
    text = row.text(columns)
    if any(row.cells[len(heading.cells) :]):
        raise ValueError("has more cells than the heading; quote the name")
    if row.keys == heading.keys:
        raise ValueError("repeats the heading; delete this row")
    if _MARKUP.match(text):
        raise ValueError(f"'{excerpt(text, 60)}' has a bullet or other markup; leave just the name")
    if error := _FORMULA_ERROR.search(text):
        raise ValueError(f"{error[0]} is a formula's error, not a name")
    if numbered:
        text = _NUMBERING.sub("", text, count=1)
    try:
        return exact_name(without_needless_invisible(text))
    except ValueError as rule:
        headings = " and ".join(heading.cells[at] for at in columns)
        found = f"'{excerpt(text, 70)}'" if text else "nothing"
        raise ValueError(f"{rule}, and under {headings} is {found}") from None


def _read_table(text: str, column: str | None) -> tuple[_Row, list[int], list[_Row]]:
    """Return the heading, the columns that make up a name, and the rows that should have one."""
    by_delimiter = {delimiter: _rows(text, delimiter, strict=False) for delimiter in _DELIMITERS}
    headings = {}
    for delimiter, rows in by_delimiter.items():
        if heading := _find_heading(rows, column):
            headings[delimiter] = heading
    if column and not headings:
        tops = [row for rows in by_delimiter.values() for row in rows[:_ROWS_SEARCHED_FOR_HEADING]]
        widest: list[str] = max((row.filled for row in tops), key=len, default=[])
        raise ValueError(f"no column is headed {column}; {excerpt(nearest(column, widest), 400)}")
    if not headings:
        return _Row(0, ["name"]), [0], _read_bare_list(text, by_delimiter)
    # The right delimiter splits the heading into the most cells, or in a tie, the whole file.
    delimiter = max(
        headings, key=lambda key: (len(headings[key].cells), _count_cells(by_delimiter[key]))
    )
    heading, rows = headings[delimiter], _rows(text, delimiter, strict=True)
    columns = _name_columns(heading, column)
    above = [row for row in rows if row.line < heading.line]
    below = [row for row in rows if row.line > heading.line and not _is_total(row, columns)]
    if not column and (why := _ambiguity(heading, above, below)):
        raise _Problem(heading.line, why)
    return heading, columns, below


def _rows(text: str, delimiter: str, *, strict: bool) -> list[_Row]:
    """Parse the text as CSV, and leave out the rows that are blank or just a ruled line."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(_Row(line, [" ".join(cell.split()) for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Problem(line, f"a quote is out of place ({error})") from None
    return [row for row in rows if row.filled and not _RULED_LINE.fullmatch("".join(row.cells))]


def _count_cells(rows: list[_Row]) -> int:
    return sum(len(row.cells) for row in rows)


def _is_total(row: _Row, columns: list[int]) -> bool:
    """Whether the row sums up the others. A student in a team that is called Total doesn't."""
    first, name = row.filled[0], row.text(columns)
    return bool(_TOTAL.fullmatch(first)) and (first in name or not name[:1].isalpha())


# A list with a heading


def _heading_key(cell: str) -> str:
    """A heading without its letter case, spaces, punctuation or plural ending."""
    return re.sub(r"[\W_]", "", folded(cell)).removesuffix("s")


def _preferred_columns(row: _Row) -> list[int]:
    """The columns whose headings plainly mean a name, if the row has any."""
    keys = row.keys
    for at, key in enumerate(keys):
        if key in _FULL_NAME_HEADINGS:
            return [at]
    if "firstname" in keys and "lastname" in keys:
        return [keys.index("firstname"), keys.index("lastname")]
    return [keys.index("name")] if "name" in keys else []


def _name_columns(row: _Row, column: str | None) -> list[int]:
    """The columns that would hold the names if this row were the heading."""
    if column:
        return [at for at, key in enumerate(row.keys) if key == _heading_key(column)][:1]
    fallbacks = [at for at, key in enumerate(row.keys) if key in _FALLBACK_HEADINGS]
    return _preferred_columns(row) or fallbacks


def _find_heading(rows: list[_Row], column: str | None) -> _Row | None:
    found = [row for row in rows[:_ROWS_SEARCHED_FOR_HEADING] if _name_columns(row, column)]
    if found and _is_label(found[0]):
        return max(found, key=lambda row: (bool(_preferred_columns(row)), not _is_label(row)))
    return found[0] if found else None


def _is_label(row: _Row) -> bool:
    """Whether a row, such as `Students` alone or `Name:,CS101`, may stand above the heading."""
    return len(row.filled) == 1 or row.filled[0].endswith(":")


def _ambiguity(heading: _Row, above: list[_Row], below: list[_Row]) -> str | None:
    """Why the heading doesn't settle where the names are, if it doesn't."""
    columns, keys = _name_columns(heading, None), heading.keys
    word, key = heading.cells[columns[0]], keys[columns[0]]
    if keys.count(key) > 1:
        return f"two columns are headed {word}; put the names in one, or rename the other"
    halves = [at for at, other in enumerate(keys) if _HALF_NAME_HEADING.fullmatch(other)]
    if key == "name":
        # Beside a column such as Surname, this one is whole only if it includes that one's words.
        is_whole = all(
            set(row.text(halves).split()) <= set(row.text(columns).split()) for row in below
        )
        return None if is_whole else _split_name_advice(heading, columns + halves)
    if _preferred_columns(heading):
        return None
    if len(halves) > 1:
        return _split_name_advice(heading, halves)
    if len(columns) > 1:
        choices = " or ".join(heading.cells[at] for at in columns)
        return f"names could be under {choices}; pick one with --column"
    if key == "email":
        return "accounts' names are public; to use addresses all the same, add --column email"
    follows_names = above and above[-1].line == heading.line - 1
    has_title = any(len(row.filled) == 1 and _has_title_words(row.filled[0]) for row in above)
    if len(heading.filled) == 1 and follows_names and not has_title:
        return (
            f"{word} may be a name or the heading; put the heading name on the first line, "
            "or pick this one with --column"
        )
    return None


def _split_name_advice(heading: _Row, columns: list[int]) -> str:
    parts = " and ".join(heading.cells[at] for at in columns)
    return (
        f"names seem to be split between {parts}; head those first name and last name, "
        "or pick one with --column"
    )


# A list with no heading


def _read_bare_list(text: str, by_delimiter: dict[str, list[_Row]]) -> list[_Row]:
    """Return the rows, each with one cell."""
    for rows in by_delimiter.values():
        for row in rows:
            if len(row.filled) > 1 and not _is_total(row, [0]):
                raise _Problem(
                    row.line,
                    "has several cells, and no column is headed name; add a heading, "
                    "pick one with --column, or put names that have a comma in quotes",
                )
    # A spreadsheet pads the rows with its delimiter, so that one gives the most cells.
    delimiter = max(by_delimiter, key=lambda key: _count_cells(by_delimiter[key]))
    lines = "\n".join(text.splitlines())  # A word processor has other line breaks than CSV's.
    rows = [_Row(row.line, row.filled) for row in _rows(lines, delimiter, strict=True)]
    rows = [row for row in rows if not _is_total(row, [0])]
    for row in rows:
        if "|" in row.cells[0]:
            why = "has a |, which doesn't separate cells; use commas, or add the heading name"
            raise _Problem(row.line, why)
    if title := _likely_title(rows):
        raise _Problem(
            title.line,
            f"'{excerpt(title.cells[0], 60)}' looks like a title; delete it, or put the heading "
            "name on the line above the first name",
        )
    return rows


def _likely_title(rows: list[_Row]) -> _Row | None:
    """A line that stands apart from the names, or that begins a paragraph with a title's words."""
    numbered = [bool(_NUMBERING.match(row.cells[0])) for row in rows]
    if sum(numbered) > 1 and not all(numbered):
        return rows[numbered.index(False)]
    paragraphs: list[list[_Row]] = []
    for row in rows:
        if not paragraphs or row.line > paragraphs[-1][-1].line + 1:
            paragraphs.append([])
        paragraphs[-1].append(row)
    if len(paragraphs) > 1:
        # Up to three lines are a title if a much longer paragraph follows them.
        first, second = len(paragraphs[0]), len(paragraphs[1])
        if first <= 3 and second >= 3 * first - 1:
            return rows[0]
    paragraph_starts = {paragraph[0].line for paragraph in paragraphs}
    for row, below in pairwise(rows):
        text = row.cells[0]
        in_series = _without_serial(text) == _without_serial(below.cells[0])
        may_be_title = row.line in paragraph_starts or text.endswith(":")
        if may_be_title and _has_title_words(text) and not in_series:
            return row
    return None


def _has_title_words(text: str) -> bool:
    return bool(_TITLE.search(text) or _HALF_NAME_HEADING.fullmatch(_heading_key(text)))


def _without_serial(text: str) -> str:
    """Drop a last number or single letter, so that Group 1 and Group 2 are equal."""
    return re.sub(r"(\d+|\b\w)$", "", text)
