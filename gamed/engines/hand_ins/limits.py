"""How large a hand-in may be, and the error for one that can't be taken."""

from typing import Annotated

from pydantic import ByteSize, Field

from gamed.core.settings import Model

_MIB = 2**20


class BadHandIn(ValueError):
    """A hand-in can't be used. The text gives the cause, in words that its author can act on."""


class NoProgram(BadHandIn):
    """A hand-in could be read, and has nothing in it that gamed can start."""


class HandInLimits(Model):
    """The value of the key `hand_in_limits`. Each applies to one hand-in."""

    packed: Annotated[ByteSize, Field(ge=1024)] = ByteSize(50 * _MIB)
    unpacked: Annotated[ByteSize, Field(ge=1024)] = ByteSize(250 * _MIB)
    files: Annotated[int, Field(ge=1)] = 10_000
    depth: Annotated[int, Field(ge=1, le=16)] = 3

    def exceeded(self, key: str) -> BadHandIn:
        """The error for passing the limit of this name."""
        causes = {
            "packed": f"an archive of it is larger than {_in_mib(self.packed)}",
            "unpacked": f"its files take more than {_in_mib(self.unpacked)}",
            "files": f"it has more than {self.files:,} files",
            "depth": f"it has archives inside archives, more than {self.depth} deep",
        }
        return BadHandIn(f"{causes[key]} (hand_in_limits.{key})")


def _in_mib(size: int) -> str:
    return f"{size / _MIB:.4g} MiB"
