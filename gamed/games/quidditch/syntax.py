"""JSON5 text to data, with errors that give the line."""

import re
from typing import Any

import pyjson5

from gamed.core.steps import Steps
from gamed.util.files import CURLY_QUOTES
from gamed.util.text import excerpt

DEPTH = 32

STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
COMMENT = r"//[^\n\r\u2028\u2029]*+|/\*.*?\*/"

_TOKEN = re.compile(rf"{COMMENT}|({STRING}|[\w$\\]++|[{{}}:])", re.DOTALL)
_TOKENS_IN_A_STEP = 1000
_LINE_END = re.compile(r"\r\n?|\n")

# By the character at which the parser stopped.
_SLIPS = {
    **dict.fromkeys(CURLY_QUOTES, 'a curly quote; type a straight one, "'),
    **dict.fromkeys("\u2013\u2014\u2212", "a long dash; type a plain minus, -"),
    **dict.fromkeys("\uff0c\uff1a", "a full-width comma or colon; type a plain one"),
    "#": "a comment begins with //",
    "`": "delete the lines of ``` around the text",
}

# By what the parser's own message holds.
_CAUSES = {
    "Unclosed b'string'": "a string has no closing quote on its line",
    "NumericLiteral": "a number is mistyped or too large",
    "Unclosed b'array'": "a [ is never closed",
    "Unclosed b'object'": "a { is never closed",
    "Unclosed b'comment'": "a /* is never closed",
    "Extra data": "there is more after the end",
    "Stray b'comma'": "there is a comma too many",
    "Expected b'comma'": "expected a comma or the matching bracket",
    "Expected b'colon'": "expected a colon after the key",
    "IdentifierStart": "expected a key",
}
_NO_VALUE = "expected a list, an object, a number, true, false or text in quotes"


def decoding(text: str, depth: int = DEPTH) -> Steps[Any]:
    """Raises ValueError on bad syntax, and on a key that an object has twice in any letter case."""
    try:
        data = pyjson5.decode(text, depth)
    except pyjson5.Json5DecoderException as error:
        raise ValueError(_explain(text, error, depth)) from None
    yield from _refuse_repeats(text)
    return data


def _refuse_repeats(text: str) -> Steps[None]:
    """The parser would silently keep the last of two equal keys."""
    objects: list[set[str]] = []
    word = ""
    for count, found in enumerate(_TOKEN.finditer(text), 1):
        token = found[1]
        if token == ":":
            key = next(iter(pyjson5.decode(f"{{{word}:0}}"))) if "\\" in word else word.strip("\"'")
            if key.lower() in objects[-1]:
                line = _line(text, found.start())
                raise ValueError(f"line {line}: the key {excerpt(key, 60)} is given twice")
            objects[-1].add(key.lower())
        elif token == "{":
            objects.append(set())
        elif token == "}":
            objects.pop()
        elif token:
            word = token
        if not count % _TOKENS_IN_A_STEP:
            yield


def _explain(text: str, error: pyjson5.Json5DecoderException, depth: int) -> str:
    message = error.message or ""
    if message.startswith("No JSON data"):
        return "there is nothing here but space and comments"
    near = re.search(r"near (\d+)", message)
    at = max(0, int(near[1]) - 1) if near else len(text)
    if isinstance(error, pyjson5.Json5ExtraData):  # Its position is that of the value's end.
        at = max(at, text.find(error.character or "", at + 1))
    shown = _LINE_END.split(text[at : at + 40], 1)[0]
    if isinstance(error, pyjson5.Json5NestingTooDeep):
        cause = f"JSON nested more than {depth} deep (limits.json_depth)"
    elif shown[:1] in _SLIPS:
        cause = _SLIPS[shown[0]]
    else:
        cause = next((_CAUSES[sign] for sign in _CAUSES if sign in message), _NO_VALUE)
    return f"line {_line(text, at)}: {cause}" + (f", at: {excerpt(shown, 30)}" if shown else "")


def _line(text: str, at: int) -> int:
    return 1 + text.count("\n", 0, at) + text.count("\r", 0, at) - text.count("\r\n", 0, at + 1)
