"""The text of a user's file. A ValueError says why there is none, and doesn't name the file."""

from pathlib import Path

CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019"


def read_bytes(path: Path, most_mib: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most_mib * 2**20 + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > most_mib * 2**20:
        raise ValueError(f"is larger than {most_mib} MiB")
    return data


def as_text(data: bytes, save_as: str = "that") -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        raise ValueError(f"line {line}: isn't text in UTF-8; save the file as {save_as}") from None


def read_text(path: Path) -> str:
    return as_text(read_bytes(path, 16))
