"""Where a tournament is written: in a file of its own, or inside the daemon's config."""

from pathlib import Path
from typing import NamedTuple

from gamed.util.user_file import BadFile, UserFile
from gamed.util.wording import Where


class TournamentSource(NamedTuple):
    """A file, and the place in it where the tournament's keys are."""

    path: Path
    where: Where = ()

    def read(self) -> UserFile:
        """Read the file as it is now. This blocks. Raises `BadFile`."""
        file = UserFile(self.path)
        try:
            return file.part(self.where) if self.where else file
        except (LookupError, TypeError):
            raise BadFile(f"{self.path} has changed; reload it first") from None
