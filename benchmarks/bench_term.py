"""A term in small: 40 authors in four languages submit 400 times, through ten kills."""

import socket
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import report
from tests.support.daemon import Daemon
from tests.support.term import run_term


def run() -> None:
    with TemporaryDirectory() as scratch, socket.socket() as reserved, ExitStack() as stack:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))

        def serve(config: dict[str, object]) -> Daemon:
            daemon = Daemon(Path(scratch), config)
            stack.callback(daemon.stop)
            return daemon.start()

        start, port = time.perf_counter(), reserved.getsockname()[1]
        counts = run_term(
            serve,
            Path(scratch),
            port,
            authors=40,
            each=10,
            kills=10,
            seconds=150,
            top=16,
            patience=900,
        )
        report(
            "nothing was lost, and the marks agree, after", f"{time.perf_counter() - start:.0f} s"
        )
        for what, count in counts.items():
            report(what, str(count))
