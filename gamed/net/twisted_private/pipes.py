"""The pipes to a child process that gamed started with `Popen`.

`reactor.spawnProcess` can't start a session, and is slow when many files are open. So engines are
started with `Popen`, and their pipes are given to `ProcessReader` and `ProcessWriter`. Twisted
means those two only for its own process class.
"""

import os
from collections.abc import Callable
from functools import partial

from twisted.internet.process import ProcessReader, ProcessWriter
from twisted.python.failure import Failure

from gamed.net.twisted_private.immediate_writer import ImmediateWriter
from gamed.util.reactor import Reactor


class OutputPipe:
    """Reads a child's stdout or stderr. It takes over the file, and closes it at the end."""

    def __init__(
        self,
        reactor: Reactor,
        file: int,
        on_data: Callable[[bytes], None],
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self.file = file
        self.is_open = True
        self._on_data, self._on_end = on_data, on_end
        self._reader = ProcessReader(reactor, self, None, file)

    def read_now(self, times: int = 1) -> None:
        """Deliver what is in the pipe without waiting for the reactor, in up to so many reads."""
        for _ in range(times):
            if not self.is_open or self._reader.doRead():
                break

    def pause(self) -> None:
        self._reader.pauseProducing()

    def resume(self) -> None:
        self._reader.resumeProducing()

    def close(self) -> None:
        if self.is_open:
            self._reader.connectionLost(Failure(EOFError()))

    def childDataReceived(self, name: None, data: bytes) -> None:
        self._on_data(data)

    def childConnectionLost(self, name: None, reason: Failure) -> None:
        self.is_open = False
        os.close(self.file)
        self._on_end()


class InputPipe:
    """Writes to a child's stdin. It takes over the file, and closes it at the end."""

    def __init__(self, reactor: Reactor, file: int) -> None:
        self._file = file
        self._is_open = True
        self._stream = ProcessWriter(reactor, self, None, file)
        self.writer = ImmediateWriter(self._stream, write_to_file=partial(os.write, file))

    def close_when_sent(self) -> None:
        self.writer.release()
        if self._is_open:
            self._stream.loseConnection()

    def close(self) -> None:
        if self._is_open:
            self._stream.connectionLost(Failure(EOFError()))

    def childConnectionLost(self, name: None, reason: Failure) -> None:
        self._is_open = False
        os.close(self._file)
