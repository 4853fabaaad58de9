"""Keeping entrants out of one another's files, and out of the organiser's."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from gamed.engines import environment
from gamed.engines.program import Program


class Privacy:
    def __init__(self, programs: Mapping[str, Program], secrets: Sequence[Path]) -> None:
        self._secrets = dict.fromkeys(secrets, "the config, this file or the data")
        self._private = {
            path: f"the files of {name}"
            for name, program in programs.items()
            for path in _own(program)
        } | self._secrets
        self._holders = {
            folder: what for path, what in self._private.items() for folder in path.parents
        }

    def breaches(self, program: Program) -> Iterator[str]:
        """What the sandbox can't hide from this program, since its own files include it."""
        for path in _own(program) if program.sandbox else ():
            if reached := self._holders.get(path) or self._secrets.get(path):
                hint = "give it a folder of its own" if program.whole else "don't name that"
                yield f"could read {reached}; {hint}"

    def shield(self, program: Program) -> Program:
        """The program, with the paths that are to be kept from it."""
        hidden = list(self._secrets)
        if program.sandbox:
            mine = set(_own(program))
            hidden = environment.exposed(
                program, (path for path in self._private if path not in mine)
            )
        return replace(program, secrets=tuple(map(str, hidden)))


def _own(program: Program) -> list[Path]:
    return [Path(program.home)] if program.whole else list(environment.travelling(program))
