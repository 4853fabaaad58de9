"""The copy of a version that a program with no sandbox runs in.

The sandbox shows a version at the path of its originals. Without one, the program runs from another
place, and links let it find what lay round the originals.
"""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gamed.engines import folders
from gamed.engines.program import Program


def of_folder(version: Program, target: Path) -> None:
    """Copy a program's own folder. A link that leaves the folder still leads to the same place."""
    assert version.files
    folders.copy_contents(Path(version.files), target, durably=True)
    for folder, subfolders, files in os.walk(target):
        for link in filter(Path.is_symlink, (Path(folder, name) for name in subfolders + files)):
            place = Path(version.home, link.relative_to(target)).parent
            aim = Path(os.path.normpath(place / link.readlink()))
            if not aim.is_relative_to(version.home):
                link.unlink()
                link.symlink_to(aim)


def among_neighbours(version: Program, target: Path) -> Program:
    """Set out the frozen files of a program that has no folder, and return it as it runs there.

    `target` mirrors the folders from the program's working folder down to each file. Everything
    else in those folders is a link to the original.
    """
    assert version.files
    real = {path: Path(path).resolve() for path in version.named}
    top = Path(os.path.commonpath([version.home, *(file.parent for file in real.values())]))
    named = {path: str(file.relative_to(top)) for path, file in real.items()}
    for path, name in named.items():
        if not (target / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            folders.copy(Path(version.files, version.named[path]), target / name, durably=True)
    for folder in {parent for name in named.values() for parent in Path(name).parents}:
        with suppress(FileNotFoundError, PermissionError):
            for name in set(os.listdir(top / folder)) - set(os.listdir(target / folder)):
                (target / folder / name).symlink_to(top / folder / name)
    return replace(version, files=str(target), named=named)
