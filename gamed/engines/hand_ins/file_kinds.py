"""What a file in a hand-in is, as far as its name and its first bytes say."""

import codecs
import re
from pathlib import Path, PurePath

_READABLE_ARCHIVE = re.compile(r"(?i)\.(zip|tar\.gz|tgz|tar)$")
_OTHER_ARCHIVE = re.compile(r"(?i)(\.tar)?\.(rar|7z|gz|bz2|xz|zst|tbz2?|txz|lz|dmg|iso)$")
_DOCUMENT = re.compile(
    r"(?i)^(\.|readme|licen[cs]e|bot\.yaml$)"
    r"|\.(pdf|docx?|odt|rtf|pages|md|html?|pptx?|png|jpe?g|gif|svg|mp4|mov)$"
)
_TEST = re.compile(r"(?i)(?:^|[/_.-])(?:unit_?)?(?:tests?|conftest|spec|bench\w*)(?:$|[/_.-])")
_JAVA_TEST = re.compile(r"Tests?\.java$")

ELF_MARK = b"\x7fELF"
"""The first bytes of a program that was compiled for Linux."""


def is_readable_archive(name: str) -> bool:
    return bool(_READABLE_ARCHIVE.search(name))


def is_archive(name: str) -> bool:
    """Whether it is an archive of any kind, even one that gamed can't unpack."""
    return is_readable_archive(name) or bool(_OTHER_ARCHIVE.search(name))


def is_document(name: str) -> bool:
    """Whether it is something like a report or a screenshot, which no bot needs for playing."""
    return bool(_DOCUMENT.search(name))


def is_test(path: PurePath) -> bool:
    """Whether this relative path looks like that of a test or a benchmark."""
    return bool(_TEST.search(str(path)) or _JAVA_TEST.search(path.name))


def without_suffix(name: str) -> str:
    found = _READABLE_ARCHIVE.search(name) or _OTHER_ARCHIVE.search(name)
    return name[: found.start()] if found else PurePath(name).stem


def first_line(path: Path) -> bytes:
    """The start of a file, without the byte order mark that some Windows editors write."""
    with path.open("rb") as file:
        return file.readline(256).removeprefix(codecs.BOM_UTF8)


def is_runnable(path: Path) -> bool:
    """Whether it is a script or a Linux program. Its run bit may have been lost on the way."""
    is_library = re.search(r"\.(o|node|so(\.\d+)*)$", path.name)
    return not is_library and first_line(path).startswith((b"#!", ELF_MARK))
