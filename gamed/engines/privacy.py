"""Keeps sandboxed entrants out of one another's files, and out of the organiser's.

A sandbox shows a program its own files and some of the host's folders. A private path in one of the
host's folders can be masked. One that lies among the program's own files can't, and is a problem.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from gamed.engines import environment
from gamed.engines.program import Program


class PrivatePaths:
    """The paths that no other program may read: each entrant's files, and the organiser's."""

    def __init__(self, owned: Mapping[str, Sequence[Path]], secrets: Sequence[Path]) -> None:
        """`owned` has each entrant's own paths, by its name."""
        self._owned = owned
        # Each of these maps a path to the words that describe it in a message.
        self._secrets = dict.fromkeys(secrets, "the config, this file or the data")
        self._private: dict[Path, str] = {}
        for name, paths in owned.items():
            self._private |= dict.fromkeys(paths, f"the files of {name}")
        self._private |= self._secrets
        self._enclosing_folders: dict[Path, str] = {}
        for path, description in self._private.items():
            self._enclosing_folders |= dict.fromkeys(path.parents, description)
        self._exposed_in: dict[tuple[Path, ...], list[Path]] = {}

    def problems(self, name: str, program: Program) -> Iterator[str]:
        """Say what the sandbox can't hide from this program, since its own files include it."""
        if not program.sandbox:
            return
        for path in self._owned[name]:
            if description := self._enclosing_folders.get(path) or self._secrets.get(path):
                hint = "give it a folder of its own" if program.has_folder else "don't name that"
                yield f"could read {description}; {hint}"

    def hide_from(self, name: str, program: Program) -> Program:
        """Return the program with its `secrets` set to the paths that are to be kept from it."""
        hidden = list(self._secrets)
        if program.sandbox:
            shown = environment.shown_folders(program)
            if shown not in self._exposed_in:  # Most programs are shown the same folders.
                self._exposed_in[shown] = environment.lying_in(shown, self._private)
            # An unpacked hand-in's originals may be a download, which holds everyone's files.
            its_own = () if program.was_unpacked else self._owned[name]
            hidden = [path for path in self._exposed_in[shown] if path not in its_own]
        return replace(program, secrets=tuple(map(str, hidden)))
