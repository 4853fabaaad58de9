"""YAML as people type and paste it, with errors that name the slip."""

import re

import yaml

from gamed.util.files import CURLY_QUOTES

_SPACES = frozenset("\u00a0\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))))
_INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
_QUOTED_CURLY = re.compile(f"[{CURLY_QUOTES}].*[{CURLY_QUOTES}]")
_NO_COLON = "could not find expected ':'"
_NO_QUOTE = "a quoted scalar"
_QUOTE_IT = "put text that begins with a sign in quotes"

# By what the parser's own message holds.
_CAUSES = {
    "'\\t'": "a tab can't stand here; use spaces",
    "'`'": "a ` can't stand here; delete any lines of ``` around the text",
    "cannot start any token": _QUOTE_IT,
    "alias": _QUOTE_IT,
    "escape": "a \\ in double quotes is an escape; use single quotes",
    "another document": "a --- can only be at the top; delete this one",
    _NO_QUOTE: "a quote is never closed",
    _NO_COLON: "should be a key, a colon, a space and a value",
    "mapping values are not allowed": (
        "a colon can't stand here; check the indentation, that the line above has a colon and "
        "a space after its key, and that text with a colon is in quotes"
    ),
    "expected <block end>": (
        "check that this line is indented like its neighbours, with nothing after a closing quote"
    ),
}


class Loader(yaml.SafeLoader):
    """Reads pasted text as it looks, in spite of no-break spaces and invisible marks."""

    def peek(self, index: int = 0) -> str:
        # The scanner doesn't copy through this, so such a space inside a path is kept.
        char: str = super().peek(index)
        return " " if char in _SPACES else char

    def scan_plain(self) -> yaml.ScalarToken:
        token: yaml.ScalarToken = super().scan_plain()
        token.value = token.value.strip(_INVISIBLE)
        return token


def describe(error: yaml.MarkedYAMLError) -> tuple[int, str]:
    """The line, and the cause."""
    problem = ", ".join(filter(None, (error.context, error.problem)))
    # The parser misses a colon or a closing quote only further down.
    noticed_late = _NO_COLON in problem or _NO_QUOTE in problem
    mark = error.context_mark if noticed_late else error.problem_mark or error.context_mark
    if "a flow" in problem and error.context_mark:
        problem = (
            f"the bracket on line {error.context_mark.line + 1} needs a comma or its closing "
            f"bracket, or quotes round a value ({error.problem})"
        )
    else:
        problem = next((_CAUSES[sign] for sign in _CAUSES if sign in problem), problem)
    return mark.line + 1 if mark else 1, problem


def likely_mistake(node: yaml.ScalarNode) -> str | None:
    """What is wrong with a value that is valid YAML, and not what its writer meant."""
    if node.tag.startswith("!"):
        return f"YAML takes a word that begins with ! for a tag; {_QUOTE_IT}"
    if node.style:
        return None
    if _QUOTED_CURLY.fullmatch(node.value):
        return 'is in curly quotes; type straight ones, "'
    if node.end_mark.line > node.start_mark.line and " - " in node.value:
        return "runs on into the next item; line up the dashes"
    return None
