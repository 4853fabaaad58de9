"""Freezing a program's files by their hash, so that every match is played by a known version.

A version is a copy of the entrant's folder, or with no folder, of the files that its command names.
Its hash covers those files and the commands that build and run them. Installed programs, such as
interpreters, and whatever `share` lists, belong to the host and are not frozen.
"""

import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, func, insert, select

from gamed.engines import environment, folders
from gamed.engines.failures import EntrantFailed, HostFailed
from gamed.engines.program import Allowance, Program, digest
from gamed.store import schema

_placing = threading.Lock()


def freeze(program: Program, versions: Path) -> Program:
    """The program with a frozen copy in `versions`. Raises `EntrantFailed` or `HostFailed`."""
    program = replace(program, named=_layout(program))
    try:
        sources = _sources(program)
        folders.check_size(
            sources.values(), Allowance.model_validate(program.allowance).disk, program.owns
        )
        for source in sources.values():
            folders.check_readable(source, program.owns)
        hashes = {name: folders.hash_of(path, program.owns) for name, path in sources.items()}
        if frozen := reopen(program, versions, _version_hash(program, hashes)):
            return frozen
    except (PermissionError, FileNotFoundError, NotADirectoryError) as error:
        raise EntrantFailed(f"can't read {error.filename}: {error.strerror}") from None
    except OSError as error:
        raise HostFailed(f"can't read its files: {error.strerror}") from None
    try:
        return _store(program, sources, versions)
    except OSError as error:
        raise HostFailed(f"can't copy its files to {versions}: {error.strerror}") from None


def reopen(program: Program, versions: Path, version_hash: str) -> Program | None:
    """The program as it runs from a version that was frozen before, if that is there and whole."""
    try:
        frozen = _frozen(replace(program, named=_layout(program)), versions / version_hash)
    except OSError:
        return None
    return frozen if frozen.version_hash == version_hash else None


def register(db: Connection, arena: str, author: str, version: Program) -> int:
    """Note in the store that an author has this version, and return its number, from 1.

    The same version again keeps its number. Its results are the seats that name its hash.
    """
    table = schema.versions
    own = table.c.arena == arena, table.c.author == author
    if known := db.scalar(select(table.c.number).where(*own, table.c.hash == version.version_hash)):
        return int(known)
    number: int = (db.scalar(select(func.max(table.c.number)).where(*own)) or 0) + 1
    db.execute(
        insert(table).values(
            arena=arena,
            author=author,
            hash=version.version_hash,
            number=number,
            created=time.time(),
            command=msgspec.json.encode(version.command).decode(),
            build=version.build and msgspec.json.encode(version.build).decode(),
        )
    )
    return number


def file_hashes(program: Program) -> dict[str, str]:
    """For a frozen program, the hashes by which a resumed tournament says which files changed."""
    if program.whole:
        return program.hashes
    return {
        path.name: program.hashes[program.named[str(path)]]
        if str(path) in program.named
        else folders.hash_of(path.resolve())
        for path in program.named_files()
    }


def _layout(program: Program) -> dict[str, str]:
    """Where each file that the command names goes in the copy. They keep their relative places."""
    if program.whole:
        return {}
    files = [file for file in program.named_files() if not environment.is_installed(program, file)]
    top = os.path.commonpath([file.parent for file in files]) if files else ""
    return {str(file): str(file.relative_to(top)) for file in files}


def _sources(program: Program) -> dict[str, Path]:
    """What is to be copied, by its name in the copy."""
    if program.whole:
        return {path.name: path for path in Path(program.home).iterdir() if program.owns(path)}
    return {name: Path(path).resolve() for path, name in program.named.items()}


def _store(program: Program, sources: dict[str, Path], versions: Path) -> Program:
    versions.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".", dir=versions))
    try:
        for name, source in sources.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            folders.copy(source, scratch / name, program.owns)
        # It is the copy that names the version, since the originals may have changed meanwhile.
        frozen = _frozen(program, scratch)
        assert frozen.version_hash
        target = versions / frozen.version_hash
        with _placing:
            if not reopen(program, versions, frozen.version_hash):
                shutil.rmtree(target, ignore_errors=True)
                scratch.rename(target)
        return replace(frozen, files=str(target))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _frozen(program: Program, folder: Path) -> Program:
    listed = sorted(os.listdir(folder))
    names = listed if program.whole else program.named.values()
    hashes = {name: folders.hash_of(folder / name) for name in names}
    return replace(
        program,
        files=str(folder),
        hashes={name.encode(errors="replace").decode(): own for name, own in hashes.items()},
        version_hash=_version_hash(program, hashes),
    )


def _version_hash(program: Program, hashes: dict[str, str]) -> str:
    """It doesn't depend on where the files were, so the same hand-in is the same version."""
    commands = (program.command, program.build or ())
    placeless = [environment.in_copy(replace(program, files=""), command) for command in commands]
    return digest({os.fsencode(name).hex(): own for name, own in hashes.items()}, placeless)
