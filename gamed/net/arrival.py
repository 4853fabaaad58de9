"""Asking Linux when the input that was just read arrived, for a daemon that was slow to read it.

The kernel dates only the newest data of a socket or a pipe. Each answer here is the earliest
monotonic time at which that can have come, or 0 if it isn't known or more has come since the read.
"""

import fcntl
import os
import secrets
import socket
import struct
import termios
import time
from contextlib import suppress

_KERNEL_TICK = 0.004
_LAST_DATA_RECV = struct.Struct("52xI")


def on_socket(sock: socket.socket) -> float:
    try:
        now = time.monotonic()
        info = sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA_RECV.size)
        return _unless_more_came(sock.fileno(), now, _LAST_DATA_RECV.unpack(info)[0] / 1000)
    except OSError:
        return 0.0


def dated_pipe() -> tuple[int, int]:
    """A pipe whose time of modification is that of its last write, if the system can make one.

    Recent kernels keep that time only for a named pipe, so this makes one in memory and unlinks it.
    """
    path = f"/dev/shm/gamed-{secrets.token_hex(8)}"
    try:
        os.mkfifo(path, 0o600)
    except OSError:
        return os.pipe()
    try:
        reading = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return reading, os.open(path, os.O_WRONLY)
        except OSError:
            os.close(reading)
            raise
    finally:
        os.unlink(path)


def on_pipe(file: int) -> float:
    with suppress(OSError):
        now, written = time.monotonic(), os.fstat(file).st_mtime
        if (age := time.time() - written) >= 0:  # It isn't if the system's clock was set back.
            return _unless_more_came(file, now, age)
    return 0.0


def _unless_more_came(file: int, now: float, age: float) -> float:
    unread = any(fcntl.ioctl(file, termios.FIONREAD, bytes(4)))
    return 0.0 if unread else max(0.0, now - age - _KERNEL_TICK)
