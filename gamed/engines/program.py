"""A local engine as a file describes it, and the files that belong to it."""

import hashlib
import os
import shlex
from collections.abc import Iterator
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
    disk: Annotated[ByteSize, Field(ge=_MIB)] = ByteSize(1024 * _MIB)
    cores: Annotated[int, Field(ge=1)] = 1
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
    """Once it is frozen, the folder that it runs from: the version, or a build of that."""
    version_hash: str | None = None
    hashes: dict[str, str] = {}
    """A hash of each thing at the top of the version, or of each file in `named`."""
    named: dict[str, str] = {}
    """With no folder of its own: the path of each frozen file, and its name in `files`."""

    @property
    def cores(self) -> int:
        return int(self.allowance.get("cores", 1))

    def owns(self, path: Path) -> bool:
        """Whether something in its folder counts as one of its files."""
        return path.name not in _IGNORED and str(path) not in self.secrets

    def path_of(self, word: str) -> Path:
        """The path that a word of a command would name, as in `bot.py` or `--book=../book.txt`."""
        return Path(os.path.normpath(Path(self.home, word.rpartition("=")[2])))

    def named_files(self) -> Iterator[Path]:
        for at, word in enumerate(self.command):
            path = self.path_of(word)
            private = any(map(path.is_relative_to, self.secrets))
            is_file = str(path) in self.named or os.path.isfile(path)
            if (at or os.sep in word) and is_file and not private:
                yield path

    def copy_of(self, path: Path) -> Path | None:
        """Where the frozen copy of this path is, if it is one of the program's own."""
        if self.files is None:
            return None
        if self.whole and path.is_relative_to(self.home):
            return Path(self.files, path.relative_to(self.home))
        return Path(self.files, self.named[str(path)]) if str(path) in self.named else None


def digest(*values: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:32]
