"""Finds a hand-in's own folder, inside the folders and archives that only wrap it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePath

from gamed.engines.bot_file import BOT_FILE
from gamed.engines.hand_ins import file_kinds, languages, recipes
from gamed.engines.hand_ins.sources import SOURCE_FOLDERS, Sources, is_not_test
from gamed.engines.hand_ins.unpacking import Unpacker


def layers(top: Path, unpacker: Unpacker, *, unpack_top: bool) -> Iterator[Path]:
    """Yield a scratch folder, and then each folder inside it that the one before only wraps.

    An archive is unpacked when the search reaches it. One that lies beside a program is taken for
    that program's data, unless it is at the top and `unpack_top` is set.
    """
    folder: Path | None = top
    depth = 0
    while folder:
        yield folder
        is_final = holds_program(folder)
        archives = [file for file in _files(folder) if file_kinds.is_readable_archive(file.name)]
        if archives and (not is_final or (unpack_top and folder == top)):
            depth += 1
            if depth > unpacker.limits.depth:
                raise unpacker.limits.exceeded("depth")
            for archive in archives:
                unpacker.unpack(archive)
        inner = None if is_final else _wrapped_folder(folder)
        if (
            inner
            and (folder / BOT_FILE) in _files(folder)
            and not os.path.lexists(inner / BOT_FILE)
        ):
            shutil.copyfile(folder / BOT_FILE, inner / BOT_FILE)
        folder = inner


def holds_program(folder: Path) -> bool:
    """Whether a program, or a file that builds one, is directly in the folder."""
    return _is_project_top(folder) or any(
        recipes.is_source(file.name) or file_kinds.is_runnable(file)
        for file in _files(folder)
        if not file.name.startswith(".")
    )


def _wrapped_folder(folder: Path) -> Path | None:
    """The one sub-folder that holds the whole bot, if nothing beside it is part of the bot."""
    contents = {
        inner: Sources(inner)
        for inner in folder.iterdir()
        if inner.is_dir() and not (inner.is_symlink() or inner.name.startswith("."))
        if inner.name != "node_modules"
    }
    wanted = [
        inner
        for inner, sources in contents.items()
        if any(not file_kinds.is_document(file.name) for file in sources.files)
        or os.path.lexists(inner / BOT_FILE)
    ]
    loose = [
        file
        for file in _files(folder)
        if not (file_kinds.is_document(file.name) or file_kinds.is_archive(file.name))
    ]
    # A project is whole in itself, so it is taken unless there is other code beside it.
    with_code = [
        inner
        for inner in wanted
        if is_not_test(PurePath(inner.name))
        and any(recipes.is_source(file.name) for file in contents[inner].files)
    ]
    project = with_code[0] if len(with_code) == 1 else None
    if project and _is_project_top(project) and project.name.lower() not in SOURCE_FOLDERS:
        return project
    if len(wanted) != 1 or os.path.lexists(folder / "node_modules"):
        # A folder with only documents is still stripped, so that an error names them plainly.
        return next(iter(contents)) if len(contents) == 1 and not (wanted or loose) else None
    (inner,) = wanted
    # A text file beside `src` may be the bot's data. Beside any other folder it is a note.
    is_code_folder = inner.name.lower() in SOURCE_FOLDERS
    if any(is_code_folder or file.suffix.lower() != ".txt" for file in loose):
        return None
    return None if _is_python_package(contents[inner]) else inner


def _is_python_package(sources: Sources) -> bool:
    """Whether its code imports it by name, which works only from the folder above."""
    files = [file for file in sources.ending_in(".py") if len(file.parts) == 1]
    name = sources.folder.name
    return not sources.at_top(f"{name.lower()}.py") and any(
        languages.imports_from_package(sources.text(file), name)
        for file in filter(is_not_test, files)
    )


def _is_project_top(folder: Path) -> bool:
    return any(file.name.lower() in recipes.PROJECT_FILES for file in _files(folder))


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.is_symlink())
