"""Writing JSON lines, and parsing JSON that clients send, within a limit on its depth."""

import msgspec

from gamed.util.json_types import JsonValue

encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode


def line(message: object) -> bytes:
    return encode(message) + b"\n"


def error_line(message: str) -> bytes:
    return line({"error": {"message": message}})


def decode(text: str | bytes, depth: int) -> JsonValue:
    """Parse JSON that is nested at most `depth` deep, or raise a ValueError that says why not."""
    try:
        value = _decode(text)
    except RecursionError:
        raise _too_deep(depth) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        cause = str(error).removeprefix("JSON is malformed: ")  # Don't say it twice.
        raise ValueError(f"not valid JSON: {cause}") from None
    if len(text) > 2 * depth:  # Anything shorter has too few brackets to be too deep.
        check_depth(value, depth)
    return value


def check_depth(value: object, depth: int) -> None:
    level = [value]
    for _ in range(depth + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return
        level = [
            inner for item in nested for inner in (item.values() if type(item) is dict else item)
        ]
    raise _too_deep(depth)


def _too_deep(depth: int) -> ValueError:
    return ValueError(f"JSON nested more than {depth} deep (limits.json_depth)")
