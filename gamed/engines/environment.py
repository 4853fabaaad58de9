"""What an engine needs beyond its own folder: its environment, its program and an interpreter."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gamed.engines.command_line import CannotStart, check_script, resolve
from gamed.engines.program import Allowance, Program

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
_OF_AN_INSTALLATION = ("bin", "lib", "lib64", "libexec", "conf", "include", "pyvenv.cfg")
_MARKS_OF_AN_INSTALLATION = ("pyvenv.cfg", "conda-meta", "lib/pkgconfig/python3.pc", "lib/modules")


def environment(program: Program, home: str = "/tmp") -> dict[str, str]:
    allowance = Allowance.model_validate(program.allowance)
    shared = [f"{path}/bin" for path in program.share if os.path.isdir(f"{path}/bin")]
    search = [*shared, SYSTEM_PATH] if program.sandbox else [os.environ.get("PATH", SYSTEM_PATH)]
    variables = {
        "PATH": ":".join(search),
        "HOME": home,
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
    }
    if os.path.basename(program.command[0]) in ("java", "sh", "bash"):
        # Java would plan its heap by the machine's memory, and outgrow the limit on garbage.
        variables["JAVA_TOOL_OPTIONS"] = f"-XX:MaxRAM={allowance.memory:d} -XX:MaxRAMPercentage=60"
    return variables


def locate(program: Program, command: Sequence[str]) -> list[str]:
    """The command with its program's full path, as the engine will see it. Raises CannotStart."""
    name, home = command[0], Path(program.home)
    arguments = command[1:] if program.sandbox else in_copy(program, command)[1:]
    path = Path(os.path.normpath(home / name))
    if os.sep not in name and (found := shutil.which(name, path=environment(program)["PATH"])):
        return [found, *arguments]
    if os.sep in name and program.files and (copy := program.copy_of(path)):
        (found,) = resolve([f"./{copy.relative_to(program.files)}"], Path(program.files))
        check_script(found, name)
        return [str(path) if program.sandbox else found, *arguments]
    # A bare name is looked for among its own files only to give a better hint.
    return resolve([name, *arguments], home if os.sep in name else working_folder(program))


def working_folder(program: Program) -> Path:
    """Where it runs when there is no sandbox. A cluster's worker may have no `home`."""
    in_place = not program.whole and os.path.isdir(program.home)
    return Path(program.home if in_place else program.files or program.home)


def in_copy(program: Program, command: Sequence[str]) -> list[str]:
    """The command with each path that leads to the program's own files leading to their copy."""

    def moved(word: str) -> str:
        key, equals, value = word.rpartition("=")
        path = program.path_of(word)
        copy = program.copy_of(path)
        if not program.whole or os.path.isabs(value):
            # A path to something that isn't there yet is where the program is to write.
            is_there = copy and (not program.files or os.path.lexists(copy))
            return f"{key}{equals}{copy}" if is_there else word
        # It runs in the copy, so a relative path needs changing only if it leaves the folder.
        return f"{key}{equals}{copy or path}" if ".." in Path(value).parts else word

    return [moved(word) if at or os.sep in word else word for at, word in enumerate(command)]


def is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in SYSTEM)


def installation(executable: Path) -> Iterator[Path]:
    """What an interpreter outside the system's folders needs, as in a virtual environment."""
    links = [executable]
    while links[-1].is_symlink() and len(links) < 20:
        links.append(Path(os.path.normpath(links[-1].parent / os.readlink(links[-1]))))
    for link in links:
        prefix = link.parent.parent
        if not is_system(link) and link.parent.name == "bin" and (prefix / "lib").is_dir():
            yield from (prefix / part for part in _OF_AN_INSTALLATION if (prefix / part).exists())


def travelling(program: Program) -> Iterator[Path]:
    """The files that the command names, but for installed programs, which any machine may have."""
    for path in program.named_files():
        if not is_system(path) and not any(installation(path)):
            yield path


def is_installed(program: Program, path: Path) -> bool:
    """Whether a file that the command names is the host's, like an interpreter, and not the bot's.

    A bot may have `bin` and `lib` folders too. So one that lies beside the tournament's file is
    taken for an installation only if it is a Python environment or a Java runtime.
    """
    if any(map(path.is_relative_to, program.share)):
        return True
    if not os.access(path, os.X_OK):
        return False
    if is_system(path) and path.parent.name in ("bin", "sbin", "games"):
        return True
    if not any(installation(path)):
        return False
    marked = any((path.parent.parent / mark).exists() for mark in _MARKS_OF_AN_INSTALLATION)
    runs_the_rest = path == program.path_of(program.command[0])
    return marked or (runs_the_rest and not path.is_relative_to(program.home))


def beyond_system(program: Program, executable: Path) -> list[Path]:
    """What the sandbox shows beside the system's folders. None of these lies inside another."""
    own = program.whole and executable.is_relative_to(program.home)
    wanted = [*map(Path, program.share), *([] if own else installation(executable))]
    for shared in program.share:  # A virtual environment needs the Python that it was made from.
        wanted += installation(Path(shared, "bin/python3"))
    shown: list[Path] = []
    wanted.sort(key=lambda path: len(path.parts))
    for path in wanted:
        if not (is_system(path) or any(map(path.is_relative_to, shown))):
            shown.append(path)
        elif path.resolve() != path:
            # Nothing can be mounted on a link that is shown already. Its target is shown instead.
            wanted.append(path.resolve())
    return shown


def exposed(program: Program, paths: Iterable[Path]) -> list[Path]:
    """Those of these paths that lie in folders which the sandbox shows."""
    shown = [*map(Path, SYSTEM)]
    for command in filter(None, (program.command, program.build)):
        with suppress(CannotStart):  # It may not be built yet.
            shown += beyond_system(program, Path(locate(program, command)[0]))
    starts = tuple(f"{folder}/" for folder in shown)
    return [path for path in paths if f"{path}/".startswith(starts)]
