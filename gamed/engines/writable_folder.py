"""Prepares the folder that a sandboxed engine can write in.

Each process gets a folder in memory, and its files are copied there as it starts. To keep that
quick, the largest parts of a large engine are left out of the copy, and shown read-only instead.
bubblewrap 0.8 has no overlay, which would do this without a copy.
"""

import os
import stat
from collections import Counter, defaultdict
from pathlib import Path

from gamed.engines import folders
from gamed.engines.program import WritableFolder, digest
from gamed.util.files import scratch_folder

# What is to be copied is weighed in bytes. Making a file takes about as long as copying this many.
_WEIGHT_OF_A_FILE = 32 * 1024
_MOST_COPIED = 16 * 2**20
_TOLERATED_EXCESS = 4
# Each read-only part is a mount, which takes about as long as copying this weight.
_LIGHTEST_PART = 2**20
_MOST_PARTS = 32


def prepare(files: Path, cache: Path) -> WritableFolder | None:
    """Choose what to copy at each start. If that isn't all of `files`, keep it under `cache`.

    Returns None if there are too many large parts to leave out. All of it is then read-only.
    """
    weights, children = _weigh(files)
    parts: set[Path] = set()
    while weights[files] > _MOST_COPIED and len(parts) < _MOST_PARTS:
        part = _heaviest_part(files, weights, children)
        if (weight := weights[part]) < _LIGHTEST_PART:
            break
        parts = {other for other in parts if not other.is_relative_to(part)} | {part}
        children[part.parent].remove(part)
        for parent in part.parents:
            weights[parent] -= weight
    if weights[files] > _MOST_COPIED * _TOLERATED_EXCESS:
        return None
    read_only = tuple(sorted(str(part.relative_to(files)) for part in parts))
    small_copy = cache / digest(list(map(os.fsencode, read_only)))
    if parts and not small_copy.exists():
        with scratch_folder(cache) as scratch:
            folders.copy(files, scratch, lambda path: path not in parts, durably=True)
            scratch.rename(small_copy)
    return WritableFolder(
        copied_from=str(small_copy if parts else files),
        size=weights[files],
        read_only=read_only,
    )


def _weigh(top: Path) -> tuple[Counter[Path], defaultdict[Path, list[Path]]]:
    """The weight of everything in the folder, counting what is beneath it, and its children."""
    weights, children = Counter[Path](), defaultdict[Path, list[Path]](list)
    for parent, subfolders, files in os.walk(top, topdown=False):
        for path in (Path(parent, name) for name in sorted(subfolders + files)):
            info = path.lstat()
            weights[path] += _WEIGHT_OF_A_FILE + (info.st_size if stat.S_ISREG(info.st_mode) else 0)
            weights[path.parent] += weights[path]
            children[path.parent].append(path)
    return weights, children


def _heaviest_part(top: Path, weights: Counter[Path], children: dict[Path, list[Path]]) -> Path:
    """The heaviest entry, or the one inside it that makes up most of its weight."""
    part = max(children[top], key=weights.__getitem__)
    while inside := children.get(part):
        heaviest = max(inside, key=weights.__getitem__)
        if 2 * weights[heaviest] < weights[part]:
            break
        part = heaviest
    return part
