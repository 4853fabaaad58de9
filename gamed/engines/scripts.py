"""Mends what Windows and archives do to programs: CR LF in scripts, and the loss of run bits.

A version keeps its author's files exactly. These changes are made to the copy that is built.
"""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from gamed.engines.hand_ins import file_kinds

_LARGEST_SCRIPT = 2**24


def any_broken(folder: Path) -> bool:
    return any(_broken(folder))


def mend(folder: Path) -> None:
    for path in _broken(folder):
        info = path.stat()
        if _has_windows_text(path):
            text = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
            path.write_bytes(text)
            os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))
        path.chmod(0o755)


def _broken(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # Installed packages have many scripts that nothing runs.
        folders[:] = [name for name in folders if name not in ("node_modules", "site-packages")]
        for path in (Path(parent, name) for name in names):
            if path.is_symlink() or not (path.suffix == ".sh" or file_kinds.is_runnable(path)):
                continue
            if not os.access(path, os.X_OK) or _has_windows_text(path):
                yield path


def _has_windows_text(path: Path) -> bool:
    with path.open("rb") as file:
        line = file.readline(4096)
    is_marked = line.startswith(codecs.BOM_UTF8) or line.endswith(b"\r\n")
    is_binary = line.startswith(file_kinds.ELF_MARK)
    return is_marked and not is_binary and path.stat().st_size <= _LARGEST_SCRIPT
