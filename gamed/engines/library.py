"""Offers `gamed.positions` to the sandboxed Python engines that import it.

They get a folder of their own, which is made once: a copy of just those modules that the library
imports, so that no house bot is among them. pydantic is compiled for one version of Python, so the
folder also has a link to the Python that runs gamed, which comes before the system's on their PATH.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from gamed import games
from gamed.engines.environment import OWN_FOLDER
from gamed.engines.hand_ins.limits import BadHandIn
from gamed.engines.hand_ins.sources import Sources
from gamed.engines.program import Program, digest

_IMPORT = re.compile(
    r"""(?:\b(?:import|from)\s+(?:[\w. ]{1,100},\s*){0,50}"""
    r"""|import_module\(\s*f?["']|__import__\(["'])gamed\b"""
)
_OWN_IMPORT = re.compile(r"^from gamed\b([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_NEEDED_PACKAGES = ("pydantic", "typing_extensions")
# They go last on the path, so that they never take the place of the organiser's own versions.
_FIND_NEEDED_PACKAGES = """
import os as _os, sys as _sys
_sys.path.append(_os.path.join(_os.path.dirname(_os.path.dirname(__file__)), "needed"))
"""


def is_imported_by(program: Program) -> bool:
    """Whether a frozen program seems to import gamed. This reads its files, and so blocks."""
    if _IMPORT.search(" ".join(program.command)):
        return True
    sources = Sources(Path(program.files or os.devnull))
    scripts = (path for path in sources.files if path.suffix in (".py", ""))
    with suppress(BadHandIn, OSError):  # It has more scripts than are searched, or has gone.
        return any(_IMPORT.search(sources.text(path)) for path in scripts)
    return False


@cache
def folder_name() -> str:
    """A name that changes whenever the folder's contents would."""
    files = [file.read_bytes() for file in sorted(_own_files())]
    versions = [(name, distribution(name).version) for name in _needed_packages()]
    return f"library-{digest(files, versions, _python())}"


def make_folder(folder: Path) -> None:
    """Raises OSError or `CalledProcessError`."""
    for file in _own_files():
        _copy(file, folder / file.relative_to(OWN_FOLDER.parent))
    with (folder / "gamed" / "__init__.py").open("a", encoding="utf-8") as first_module:
        first_module.write(_FIND_NEEDED_PACKAGES)
    for name in _needed_packages():
        for file_of_package in distribution(name).files or ():
            if file_of_package.suffix in (".py", ".so") and ".." not in file_of_package.parts:
                _copy(Path(file_of_package.locate()), folder / "needed" / file_of_package)
    (folder / "bin").mkdir()
    (folder / "bin" / "python3").symlink_to(_python())
    (folder / "bin" / "python").symlink_to(_python())
    # An engine can't write here, so have Python keep the bytecode now.
    names = games.folders_with("library.py")
    code = f"from gamed import positions\nfor game in {names}: positions.start(game)"
    subprocess.run([_python(), "-E", "-S", "-c", code], cwd=folder, capture_output=True, check=True)


def _python() -> str:
    """gamed's interpreter, outside any virtual environment."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _own_files() -> set[Path]:
    """The library's modules, with all that they import of gamed, and the maps that they read."""
    to_visit = [OWN_FOLDER / "positions.py", OWN_FOLDER / "encoding.py"]
    for name in ("library.py", "encoding.py"):
        to_visit += OWN_FOLDER.glob(f"games/*/{name}")
    found: set[Path] = set()
    while to_visit:
        if (file := to_visit.pop()) not in found and file.is_file():
            found.add(file)
            to_visit += [*_files_imported_by(file), file.with_name("__init__.py")]
    return found | set(OWN_FOLDER.glob("games/**/*.txt"))


def _files_imported_by(file: Path) -> Iterator[Path]:
    """The files that its top-level imports of gamed might mean. Not all of them exist."""
    # This runs in threads, where the `ast` module of Python 3.11 isn't safe to use.
    for dotted_name, names in _OWN_IMPORT.findall(file.read_text(encoding="utf-8")):
        module = OWN_FOLDER.joinpath(*dotted_name.split("."))
        for place in (module, *(module / name for name in re.findall(r"\w+", names))):
            yield from (place.with_suffix(".py"), place / "__init__.py")


def _needed_packages() -> list[str]:
    """Those that the library imports, and all that those need in turn."""
    names = list(_NEEDED_PACKAGES)
    for name in names:
        for requirement in distribution(name).requires or ():
            needed = re.split(r"[^\w.-]", requirement)[0].replace("-", "_")
            if ";" not in requirement and needed not in names:
                names.append(needed)
    return names
