"""The bytes that a telnet client sends besides text."""

import re

COMMAND_BYTE = 0xFF
"""Every telnet command begins with this byte, which UTF-8 never uses."""
CTRL_D = b"\x04"
END_OF_FILE = b"\xff\xec"
INTERRUPT = b"\xff\xf4"
DO_TIMING_MARK = b"\xff\xfd\x06"
"""Telnet sends this after Ctrl-C, and shows no more output until it is answered."""
WONT_TIMING_MARK = b"\xff\xfc\x06"

_COMMAND = re.compile(rb"\xff(?:[\xfb-\xfe][\x00-\x09\x0b-\x27]|[\xec-\xf9])")


def without_commands(data: bytes) -> bytes:
    """The text alone. Ctrl-C drops the line being typed, and end-of-file becomes Ctrl-D."""
    before, interrupt, after = data.rpartition(INTERRUPT)
    if interrupt:
        data = before[: before.rfind(b"\n") + 1] + after
    return _COMMAND.sub(b"", data.replace(END_OF_FILE, CTRL_D))
