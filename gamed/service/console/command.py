"""What a console command is, and finding the one that a line names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from gamed.service.console.tracer import Tracer
from gamed.service.daemon import Daemon
from gamed.util.text import excerpt
from gamed.util.wording import nearest


class CommandRefused(Exception):
    pass


class Console(Protocol):
    """The connection, as a command sees it."""

    daemon: Daemon
    tracer: Tracer

    def write(self, *texts: str) -> None: ...

    async def follow(self) -> None:
        """Wait until the operator sends a line, or `interrupted` is called."""

    def interrupted(self) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Command:
    usage: str
    """Such as `show ID` or `pause [ARENA]`."""
    run: Callable[[Console, str], Any]
    """Takes the rest of the line, and returns or awaits the reply. Its docstring is the help."""

    @property
    def name(self) -> str:
        return " ".join(word for word in self.usage.split() if word.islower())


def find(commands: Iterable[Command], line: str) -> tuple[Command, str]:
    named = {command.name: command for command in commands}
    for length in (2, 1):
        words = line.removeprefix("/").split(None, length)
        name = " ".join(words[:length]).lower()
        if found := named.get(name):
            argument = "".join(words[length:])
            if len(argument) > 1 and argument[0] == argument[-1] == '"':
                argument = argument[1:-1]
            wanted = found.usage.removeprefix(name).strip()
            if bool(argument) != bool(wanted) and not wanted.startswith("["):
                raise CommandRefused(f"the command is: {found.usage}")
            return found, argument
    if family := [own.usage for key, own in named.items() if key.startswith(f"{name} ")]:
        raise CommandRefused(f"the commands are: {', '.join(family)}")
    raise CommandRefused(f"unknown command {excerpt(name, 40)}; {nearest(name[:40], named)}")
