"""What a console command is, and finding the one that a line asks for."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from gamed.service.console.tracer import Tracer
from gamed.service.daemon import Daemon
from gamed.util.text import excerpt
from gamed.util.wording import nearest


class CommandRefused(Exception):
    """A command can't be carried out. The text is sent to the operator as the error."""


class ConsoleSession(Protocol):
    """The operator's connection, as far as a command may use it."""

    daemon: Daemon
    tracer: Tracer

    def write(self, *texts: str) -> None:
        """Send part of the reply now, before the command is over."""

    async def wait_for_enter(self) -> None:
        """Wait until the operator sends a line or leaves, or until `stop_waiting` is called."""

    def stop_waiting(self) -> None:
        """Make `wait_for_enter` return."""

    def close(self) -> None:
        """Close the connection."""


@dataclass(frozen=True)
class Command:
    """One thing that the operator can type, and the function that carries it out."""

    usage: str
    """The name in lower case, then any argument in capitals: `show ID` or `pause [ARENA]`."""
    run: Callable[[ConsoleSession, str], Awaitable[str] | str | None]
    """It is given the rest of the line, and returns the reply. `help` shows its docstring."""

    @property
    def name(self) -> str:
        return " ".join(word for word in self.usage.split() if word.islower())

    def check_argument(self, argument: str) -> None:
        """Raise `CommandRefused` if a required argument is missing, or none was expected."""
        expected = self.usage.removeprefix(self.name).strip()
        is_optional = expected.startswith("[")
        if not is_optional and bool(argument) != bool(expected):
            raise CommandRefused(f"the command is: {self.usage}")


def find_command(commands: Iterable[Command], line: str) -> tuple[Command, str]:
    """Return the command that a line names, and its argument. Raises `CommandRefused`."""
    by_name = {command.name: command for command in commands}
    for words_in_name in (2, 1):
        words = line.removeprefix("/").split(maxsplit=words_in_name)
        name = " ".join(words[:words_in_name]).lower()
        if command := by_name.get(name):
            argument = _unquoted("".join(words[words_in_name:]))
            command.check_argument(argument)
            return command, argument
    # By here `name` is the line's first word, which may begin several commands, as `account` does.
    usages = [command.usage for command in by_name.values() if command.name.startswith(f"{name} ")]
    if usages:
        raise CommandRefused(f"the commands are: {', '.join(usages)}")
    raise CommandRefused(f"unknown command {excerpt(name, 40)}; {nearest(name[:40], by_name)}")


def _unquoted(text: str) -> str:
    if len(text) > 1 and text.startswith('"') and text.endswith('"'):
        return text[1:-1]
    return text
