"""Bounds the work of opening a hand-in's archives, before any size in them can be believed.

`zipfile` and `tarfile` read as much as an archive's headers tell them to. So they are given a file
whose reads are counted. The files that don't count toward a hand-in's limits, such as those of a
virtualenv, must be listed too, so the budget is several times those limits.
"""

import io
import os
import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gamed.engines.hand_ins.limits import HandInLimits

Read = Callable[[int], bytes]

_MEMBERS_FACTOR = 6
_LEAST_MEMBERS = 5000
_SIZE_FACTOR = 2
# These are for each member that may be listed.
_ZIP_LISTING_BYTES = 130
_TAR_HEADER_BLOCKS = 3
# Before Python 3.11.10, `tarfile` takes quadratic time over a run of digits in a header.
_LONG_NUMBER = re.compile(rb"(?<!\d)\d{100}")


class ReadingBudget:
    """What is left to spend on all the archives of one hand-in. Its methods raise `BadHandIn`."""

    def __init__(self, limits: HandInLimits) -> None:
        self.limits = limits
        self._members_left = max(limits.files * _MEMBERS_FACTOR, _LEAST_MEMBERS)
        self._zip_bytes_left = self._members_left * _ZIP_LISTING_BYTES
        self._tar_blocks_left = self._members_left * _TAR_HEADER_BLOCKS
        headers = self._tar_blocks_left * tarfile.BLOCKSIZE
        self.decompressed_left = _SIZE_FACTOR * limits.unpacked + min(headers, limits.unpacked)

    def count_members(self, count: int) -> None:
        self._members_left -= count
        if self._members_left < 0:
            raise self.limits.exceeded("files")

    def count_decompressed(self, size: int) -> None:
        self.decompressed_left -= size
        if self.decompressed_left < 0:
            raise self.limits.exceeded("unpacked")

    def read_zip_listing(self, read: Read, size: int) -> bytes:
        self._zip_bytes_left -= size
        if self._zip_bytes_left < 0:
            raise self.limits.exceeded("files")
        return read(size)

    def read_tar_header(self, read: Read, size: int) -> bytes:
        # Parsing a long header can take quadratic time, so it is charged in the same way.
        self._tar_blocks_left -= (size // tarfile.BLOCKSIZE) ** 2
        if self._tar_blocks_left < 0:
            raise self.limits.exceeded("files")
        header = read(size)
        if _LONG_NUMBER.search(header):
            raise tarfile.ReadError("a header makes no sense")
        return header


class WatchedFile(io.BufferedReader):
    """A file whose reads can be passed through a `ReadingBudget`."""

    def __init__(self, file: io.FileIO) -> None:
        super().__init__(file)
        self._size = os.fstat(file.fileno()).st_size
        self._counted_read: Callable[[Read, int], bytes] | None = None

    @contextmanager
    def reading_by(self, counted_read: Callable[[Read, int], bytes]) -> Iterator[None]:
        self._counted_read = counted_read
        yield
        self._counted_read = None

    def read(self, size: int | None = -1, /) -> bytes:
        if not self._counted_read:
            return super().read(size)
        wanted = max(0, self._size - self.tell()) if size is None or size < 0 else size
        return self._counted_read(super().read, wanted)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        # The system's own error for this would be taken for a failure of the host.
        if whence == os.SEEK_SET and not 0 <= offset < 2**40:
            raise EOFError("it refers to a place outside itself")
        return super().seek(offset, whence)
