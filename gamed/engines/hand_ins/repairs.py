"""Undoes what editors and renaming do to source files, in a hand-in's unpacked copy."""

import codecs
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath

from gamed.engines.hand_ins import languages, recipes
from gamed.engines.hand_ins.sources import UNUSABLE, Sources

_LARGEST_REWRITTEN = 2**22
_NEW_CMAKE = re.compile(
    rb"(?i)(cmake_minimum_required ?\( ?VERSION )((?:3\.[2-9]\d|4\.\d{1,2})(?:\.\d{1,2})?)(?= ?\))"
)


def without_txt(name: str) -> str:
    """The name of a source file that Notepad has saved as `bot.py.txt`. Others are unchanged."""
    stem = name.removesuffix(".txt")
    return stem if recipes.is_source(stem) else name


def repair(folder: Path, named_in_command: Iterable[str]) -> None:
    _rename_lone_file(folder, named_in_command)
    sources = Sources(folder)
    for file in sources.files:
        path, is_cmake = folder / file, file.name == "CMakeLists.txt"
        is_code = recipes.is_source(file.name) or file.suffix in (".h", ".hpp")
        if not (is_cmake or is_code) or path.stat().st_size > _LARGEST_REWRITTEN:
            continue
        original = content = path.read_bytes()
        # Visual Studio and PowerShell save UTF-16, which compilers and Python on Linux refuse.
        if content.startswith(codecs.BOM_UTF16_LE):
            with suppress(UnicodeError):
                content = content.decode("utf-16").encode()
        # CLion asks for the very CMake that it came with. A range accepts an older one too.
        if is_cmake:
            content = _NEW_CMAKE.sub(rb"\g<1>3.16...\2", content)
        if content != original:
            path.write_bytes(content)


def _rename_lone_file(folder: Path, named_in_command: Iterable[str]) -> None:
    """A file that is handed in alone is often named for its author. Give it the name it needs."""
    files = list(folder.iterdir())
    if len(files) != 1 or files[0].is_symlink() or not files[0].is_file():
        return
    file = files[0].rename(folder / UNUSABLE.sub("_", without_txt(files[0].name)))
    named = {word for word in named_in_command if re.fullmatch(r"\w{1,50}\.\w+", word)}
    names = [word for word in named if PurePath(word).suffix == file.suffix]
    if file.suffix == ".java" and not names:
        names = list(filter(None, [languages.java_file_name(file)]))
    if len(names) == 1:
        file.rename(folder / names[0])
