"""Makes the copy of a version in which a program with no sandbox runs.

The sandbox shows a version at the path of its originals. Without one, the program runs from another
place, and links let it find the files that were near the originals.
"""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gamed.engines import folders
from gamed.engines.program import Program

_MODULES = "node_modules"


def copy_folder(version: Program, target: Path) -> None:
    """Copy a program's own folder. A link that leaves the folder still leads to the same place."""
    assert version.files
    folders.copy_contents(Path(version.files), target, durably=True)
    for folder, subfolders, files in os.walk(target):
        for link in filter(Path.is_symlink, (Path(folder, name) for name in subfolders + files)):
            original_folder = Path(version.home, link.relative_to(target)).parent
            destination = Path(os.path.normpath(original_folder / link.readlink()))
            if not destination.is_relative_to(version.home):
                link.unlink()
                link.symlink_to(destination)
    # An ES module ignores NODE_PATH, and finds packages only in a folder of this name.
    if (node := version.package_folders.get("node")) and not os.path.lexists(target / _MODULES):
        (target / _MODULES).symlink_to(Path(node, _MODULES))


def mirror_surroundings(version: Program, target: Path) -> Program:
    """Copy the files of a program that has no folder, and return it as it runs from `target`.

    `target` mirrors the folders from the program's working folder down to each file. Everything
    else in those folders is a link to the original.
    """
    assert version.files
    resolved = {path: Path(path).resolve() for path in version.frozen_names}
    top = Path(os.path.commonpath([version.home, *(file.parent for file in resolved.values())]))
    names = {path: str(file.relative_to(top)) for path, file in resolved.items()}
    for path, name in names.items():
        if not (target / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            folders.copy(
                Path(version.files, version.frozen_names[path]), target / name, durably=True
            )
    for folder in {parent for name in names.values() for parent in Path(name).parents}:
        with suppress(FileNotFoundError, PermissionError):
            for name in set(os.listdir(top / folder)) - set(os.listdir(target / folder)):
                (target / folder / name).symlink_to(top / folder / name)
    return replace(version, files=str(target), frozen_names=names)
