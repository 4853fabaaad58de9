"""A local engine as a file describes it, and the files that belong to it."""

import hashlib
import os
import shlex
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from pydantic import AfterValidator, BeforeValidator, ByteSize, Field

from gamed.core.settings import Duration, Model

_IGNORED = (".git", "__pycache__")

_MIB = 2**20
_LONGEST = 8192


def _words(value: Any) -> Any:
    return shlex.split(value.replace("\u00a0", " ")) if isinstance(value, str) else value


def _runnable(words: tuple[str, ...]) -> tuple[str, ...]:
    if not (words and words[0]) or "\0" in "".join(words) or len(" ".join(words)) > _LONGEST:
        raise ValueError(f"should be a program and its arguments, in up to {_LONGEST} characters")
    return words


Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_runnable)]


class Allowance(Model):
    """What one engine may use, with all its processes."""

    memory: Annotated[ByteSize, Field(ge=16 * _MIB)] = ByteSize(1024 * _MIB)
    processes: Annotated[int, Field(ge=4)] = 256
    scratch: Annotated[ByteSize, Field(ge=_MIB)] = ByteSize(256 * _MIB)
    build_time: Annotated[Duration, Field(gt=0)] = 600.0


class Program(msgspec.Struct, frozen=True, kw_only=True):
    """It is plain data, so that it can be sent to another machine."""

    command: tuple[str, ...]
    home: str
    """Its working folder."""
    whole: bool
    """All of `home` is its own. Otherwise only the files that its command names are."""
    build: tuple[str, ...] | None = None
    reuse: bool = False
    options: dict[str, Any] = {}
    allowance: dict[str, Any] = {}
    sandbox: bool = True
    share: tuple[str, ...] = ()
    """Further paths that the sandbox shows."""
    secrets: tuple[str, ...] = ()
    """Paths that are never shown, read or copied.

    Merely opening the store's files here would drop SQLite's locks on them.
    """
    files: str | None = None
    """Where a built or fetched copy of `home` is."""

    def owns(self, path: Path) -> bool:
        """Whether something in its folder counts as one of its files."""
        return path.name not in _IGNORED and str(path) not in self.secrets

    def named_files(self) -> Iterator[Path]:
        for at, word in enumerate(self.command):
            path = Path(os.path.normpath(Path(self.home, word.rpartition("=")[2])))
            private = any(map(path.is_relative_to, self.secrets))
            if (at or os.sep in word) and os.path.isfile(path) and not private:
                yield path

    def prints(self) -> dict[str, str]:
        """A hash of each of its files, or for a folder of each thing at the top of that."""
        if not self.whole:
            return {path.name: _hash(path.resolve(), self.owns) for path in self.named_files()}
        tops = sorted(path for path in Path(self.home).iterdir() if self.owns(path))
        return {
            path.name.encode(errors="replace").decode(): _hash(path, self.owns) for path in tops
        }


def _hash(top: Path, owns: Callable[[Path], bool]) -> str:
    digest, pending = hashlib.sha256(), [top]
    while pending:
        path = pending.pop()
        mode = path.lstat().st_mode
        digest.update(os.fsencode(path.relative_to(top)) + b"\0")
        if stat.S_ISDIR(mode):
            pending += sorted(inner for inner in path.iterdir() if owns(inner))
        elif stat.S_ISLNK(mode):
            digest.update(os.fsencode(os.readlink(path)))
        elif stat.S_ISREG(mode):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
            digest.update(b"x" * bool(mode & stat.S_IXUSR))
    return digest.hexdigest()[:32]


def digest(*values: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:32]
