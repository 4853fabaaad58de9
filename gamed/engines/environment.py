"""What an engine needs from the host: environment variables, its executable and an interpreter.

A command may name the bot's own files, which are frozen, and programs that are installed on the
host, which are not. This module tells them apart, and finds what the sandbox must show of the host.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from gamed.engines import toolchains
from gamed.engines.command_line import CannotStart, check_script, resolve
from gamed.engines.program import Allowance, Program
from gamed.engines.toolchains import SYSTEM_PATH

SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
ALIASES = "/.gamed/bin"
"""In the sandbox, this folder is last on the PATH. It makes `python` a name for `python3`."""
OWN_FOLDER = Path(__file__).resolve().parent.parent
"""gamed's own package. It has the house bots, so no sandbox shows it."""
LIBRARY = "library"
"""The key in `package_folders` of the folder that has `gamed.positions`. See `library`."""

_INSTALLATION_PARTS = ("bin", "lib", "lib64", "libexec", "conf", "include", "pyvenv.cfg")
# A folder that has one of these is a Python environment or a Java runtime.
_RUNTIME_MARKERS = ("pyvenv.cfg", "conda-meta", "lib/pkgconfig/python3.pc", "lib/modules")
# Libraries read these to learn how many threads to start. Some would otherwise count the host's.
_THREAD_COUNTS = (
    "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS NUMEXPR_NUM_THREADS NUMBA_NUM_THREADS "
    "VECLIB_MAXIMUM_THREADS RAYON_NUM_THREADS GOMAXPROCS PYTHON_CPU_COUNT"
)


def variables(program: Program) -> dict[str, str]:
    """The whole environment that the program is started with."""
    allowance = Allowance.model_validate(program.allowance)
    values = {
        "PATH": _search_path(program),
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
        # Java sizes its heap by the machine's memory, so its garbage alone would pass the limit.
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={allowance.memory:d} -XX:MaxRAMPercentage=60",
        "CARGO_NET_OFFLINE": "true",
        **dict.fromkeys(_THREAD_COUNTS.split(), str(allowance.cores)),
        **_line_buffering(),
    }
    on_python_path = ("python", LIBRARY) if program.sandbox else ("python",)
    if folders := list(filter(None, map(program.package_folders.get, on_python_path))):
        values["PYTHONPATH"] = ":".join(folders)
    if folder := program.package_folders.get("node"):
        values["NODE_PATH"] = f"{folder}/node_modules"
    return values


def which(program: Program, name: str) -> str | None:
    """The program of this name on the engine's PATH."""
    path = _search_path(program)
    found = shutil.which(name, path=path)
    return shutil.which("python3", path=path) if name == "python" and not found else found


def _search_path(program: Program) -> str:
    folders = [f"{path}/bin" for path in program.share if os.path.isdir(f"{path}/bin")]
    folders = folders if program.sandbox else []
    for language, folder in program.package_folders.items():
        folders.append(f"{folder}/node_modules/.bin" if language == "node" else f"{folder}/bin")
    folders += [str(tool.parent) for tool in _tools(program)]
    folders += [SYSTEM_PATH, ALIASES] if program.sandbox else [os.environ.get("PATH", SYSTEM_PATH)]
    return ":".join(dict.fromkeys(folders))


def _tools(program: Program) -> list[Path]:
    # With no sandbox it has gamed's own PATH, on which only Rust's tools don't work.
    needed = (tool for tool in program.tools if program.sandbox or tool in toolchains.RUST)
    return list(filter(None, map(toolchains.outside_system, needed)))


@cache
def _line_buffering() -> dict[str, str]:
    """The variables that make C's stdout flush after each line, as it does in a terminal.

    They are those that coreutils' `stdbuf` sets. Asking it once saves running it for each engine.
    """
    try:
        asked = ["stdbuf", "-oL", "env"]
        done = subprocess.run(asked, env={"PATH": SYSTEM_PATH}, capture_output=True, text=True)
    except FileNotFoundError:
        return {}
    pairs = (line.partition("=") for line in done.stdout.splitlines())
    values = {key: value for key, _, value in pairs if key != "PATH"}
    # Or a program that was built with -fsanitize=address would refuse the preloaded library.
    return values | {"ASAN_OPTIONS": "verify_asan_link_order=0"}


def check_can_begin(program: Program) -> None:
    """Raise `CannotStart` if the first command to run is missing, before anything is frozen."""
    name = (program.build or program.command)[0]
    is_its_own = program.has_folder and os.sep in name and not os.path.isabs(name)
    if is_its_own and os.path.isfile(program.originals / name):
        return  # The build will give it a run bit, if it lacks one.
    if program.packages and os.sep not in name:
        return  # A package may bring the program.
    if name in toolchains.KNOWN_TOOLS and not which(program, name):
        raise CannotStart(f"it needs {name}, and there is no program called {name} on this machine")
    locate(program, (name,))


def locate(program: Program, command: Sequence[str], *, building: bool = False) -> list[str]:
    """The command with its program's full path, as the engine will see it. Raises CannotStart."""
    name, home = command[0], Path(program.home)
    arguments = command[1:] if program.sandbox else command_in_copy(program, command)[1:]
    path = Path(os.path.normpath(home / name))
    if os.sep not in name and (found := which(program, name)):
        return [found, *arguments]
    if os.sep in name and program.files and (copy := program.frozen_path(path)):
        if building and program.sandbox and copy.is_file():
            return [str(path), *arguments]  # It will run from a copy that has been mended.
        (found,) = resolve([f"./{copy.relative_to(program.files)}"], Path(program.files))
        check_script(found, name)
        return [str(path) if program.sandbox else found, *arguments]
    # A bare name is looked for among its own files only to give a better hint.
    return resolve([name, *arguments], home if os.sep in name else working_folder(program))


def working_folder(program: Program) -> Path:
    """Where it runs when there is no sandbox. A cluster's worker may have no `home`."""
    in_place = not program.has_folder and os.path.isdir(program.home)
    return Path(program.home if in_place else program.files or program.home)


def command_in_copy(program: Program, command: Sequence[str]) -> list[str]:
    """The command, with each path to one of the program's files changed to that of its copy."""
    words = []
    for index, word in enumerate(command):
        is_on_path = index == 0 and os.sep not in word
        words.append(word if is_on_path else _word_in_copy(program, word))
    return words


def _word_in_copy(program: Program, word: str) -> str:
    key, equals, value = word.rpartition("=")
    path = program.path_in_word(word)
    copy = program.frozen_path(path)
    if not program.has_folder or os.path.isabs(value):
        # A path to something that isn't there yet is where the program is to write.
        is_there = copy and (not program.files or os.path.lexists(copy))
        return f"{key}{equals}{copy}" if is_there else word
    # It runs in the copy, so a relative path needs changing only if it leaves the folder.
    return f"{key}{equals}{copy or path}" if ".." in Path(value).parts else word


def is_system(path: Path) -> bool:
    """Whether the path is in one of the folders that every sandbox shows."""
    return any(path.is_relative_to(folder) for folder in SYSTEM_FOLDERS)


def installation_parts(executable: Path) -> Iterator[Path]:
    """What an interpreter outside the system's folders needs, as in a virtual environment."""
    links = [executable]
    while links[-1].is_symlink() and len(links) < 20:
        links.append(Path(os.path.normpath(links[-1].parent / os.readlink(links[-1]))))
    for link in links:
        prefix = link.parent.parent
        if not is_system(link) and link.parent.name == "bin" and (prefix / "lib").is_dir():
            yield from (prefix / part for part in _INSTALLATION_PARTS if (prefix / part).exists())


def uninstalled_files(program: Program) -> Iterator[Path]:
    """The files that the command names, except those of the system or of an installation."""
    for path in program.files_in_command():
        if not is_system(path) and not any(installation_parts(path)):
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
    if not any(installation_parts(path)):
        return False
    is_runtime = any((path.parent.parent / name).exists() for name in _RUNTIME_MARKERS)
    is_executable = path == program.path_in_word(program.command[0])
    return is_runtime or (is_executable and not path.is_relative_to(program.home))


def extra_mounts(program: Program, executable: Path) -> list[Path]:
    """What the sandbox shows beside the system's folders. None of these lies inside another."""
    wanted = [Path(path) for path in program.share]
    if not (program.has_folder and executable.is_relative_to(program.home)):
        wanted += installation_parts(executable)
    # A virtual environment needs the Python that it was made from, and so does the library.
    for folder in filter(None, (*program.share, program.package_folders.get(LIBRARY))):
        wanted += installation_parts(Path(folder, "bin/python3"))
    for tool in _tools(program):
        wanted += installation_parts(tool)
    shown: list[Path] = []
    wanted.sort(key=lambda path: len(path.parts))
    for path in wanted:
        if not (is_system(path) or any(map(path.is_relative_to, shown))):
            shown.append(path)
        elif path.resolve() != path:
            # Nothing can be mounted on a link that is shown already. Its target is shown instead.
            wanted.append(path.resolve())
    return shown


def shown_folders(program: Program) -> tuple[Path, ...]:
    """The host's folders that the sandbox shows to the program or to its build."""
    shown = [*map(Path, SYSTEM_FOLDERS), *extra_mounts(program, Path(program.home))]
    for command in filter(None, (program.command, program.build)):
        with suppress(CannotStart):  # It may not be built yet.
            shown += extra_mounts(program, Path(locate(program, command)[0]))
    return tuple(shown)


def lying_in(folders: Iterable[Path], paths: Iterable[Path]) -> list[Path]:
    """Those of these paths that lie in any of the folders."""
    prefixes = tuple(f"{folder}/" for folder in folders)
    return [path for path in paths if f"{path}/".startswith(prefixes)]
