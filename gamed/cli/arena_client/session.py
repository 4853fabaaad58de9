"""One player's stay in an arena, from connecting until the arena or the player closes."""

from collections.abc import Sequence

import click

from gamed.cli.arena_client.connection import ArenaConnection
from gamed.net.slash_commands import ACCOUNTS_ONLY, REPLACED, REVOKED, WRONG_TOKEN
from gamed.util.text import excerpt

# An arena that closes before it has sent this many lines has refused the player.
_LINES_WHEN_ADMITTED = 3
_FATAL_COMMENTS = (REPLACED, REVOKED, WRONG_TOKEN)


class Session:
    """A subclass supplies the player, by implementing `start` and `relay`.

    The daemon's comments, which begin with "# ", go to stderr for the person. All other lines are
    for the player, and go to `relay`.
    """

    def __init__(self, connection: ArenaConnection) -> None:
        self.connection = connection
        self.lines_relayed = 0
        self.last_line = ""
        """The start of the last line that was relayed."""
        self.fatal_error: str | None = None
        """What went wrong, if connecting again can't help."""
        self.error: str | None = None
        """What went wrong, if connecting again may help."""
        self._received_anything = self._has_started = False

    async def start(self) -> None:
        """The connection is open, and no line has been relayed yet."""
        raise NotImplementedError

    def relay(self, line: bytes) -> None:
        """Give the player a line from the arena."""
        raise NotImplementedError

    async def finish(self) -> None:
        """The connection has ended, after `start` was called."""

    async def run(self, opening: list[str]) -> None:
        """Send these lines, and then play until the connection ends."""

        async def opened() -> None:
            self.send_lines(opening)
            await self.start()
            self._has_started = True

        try:
            await self.connection.run(opened, self._line_received)
        finally:
            if self._has_started:
                await self.finish()

    def send_lines(self, lines: Sequence[str]) -> None:
        self.connection.write("".join(f"{line}\n" for line in lines).encode())

    def why_stalled(self) -> str | None:
        """Why nothing seems to be happening, if nothing is."""
        if not self._has_started:
            return "the arena has said nothing yet; is that this game's port?"
        return None

    def why_refused(self) -> str | None:
        """Once the connection has ended: why the player wasn't admitted, if it wasn't."""
        if self.connection.was_lost:
            return "the connection dropped, and the daemon no longer has its place"
        if self.lines_relayed >= _LINES_WHEN_ADMITTED:
            return None
        if not (self._received_anything or self._has_started):
            return "the arena hung up without a word; a port that speaks TLS needs --tls"
        if not self.last_line:
            return "the arena hung up"
        return f"the arena hung up after: {excerpt(self.last_line)}"

    def _line_received(self, line: bytes) -> None:
        self._received_anything = True
        if self.lines_relayed < _LINES_WHEN_ADMITTED and ACCOUNTS_ONLY.encode() in line:
            self.fatal_error = f"{ACCOUNTS_ONLY}; give your token with --token-file"
        if line.startswith(b"# ") and not line.startswith(b"# clock "):
            comment = line[2:].decode(errors="replace")
            if comment in _FATAL_COMMENTS:
                self.fatal_error = comment
            else:
                click.echo(excerpt(comment, 1000), err=True)
        else:
            self.last_line = line[:300].decode(errors="replace")
            if self._has_started:
                self.lines_relayed += 1
                self.relay(line)
