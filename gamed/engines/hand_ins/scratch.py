"""The temporary folder in which hand-ins lie between being unpacked and being frozen."""

import shutil
import tempfile
import weakref
from itertools import count
from pathlib import Path


class Scratch:
    """A folder that is made on first use, and deleted by `clear` or with this object."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._numbers = count()

    def new_path(self) -> Path:
        """A path at which a new folder can be made. Raises OSError."""
        if not self._folder:
            self._folder = Path(tempfile.mkdtemp(prefix="gamed-hand-ins-")).resolve()
            self._delete = weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        return self._folder / str(next(self._numbers))

    def clear(self) -> None:
        if self._folder:
            self._folder = None
            self._delete()
