"""Moving a real daemon's clock forward, so that a test of a time limit needs no real waiting.

The test sets a limit that no healthy player could miss, waits until only the silent player is left,
and then skips past the limit.

The daemon counts as frozen any time that passes without its using the CPU, and charges no player
for that. So ordinary skipped time is added to its CPU time too, and frozen time is not.
"""

import threading
import time
from ctypes import c_double
from multiprocessing.sharedctypes import RawValue


class SkippingClock:
    """The seconds that have been skipped, in memory that the test shares with a forked daemon."""

    def __init__(self):
        self._running, self._frozen = RawValue(c_double), RawValue(c_double)

    def skip(self, seconds):
        self._running.value += seconds

    def skip_frozen(self, seconds):
        self._frozen.value += seconds

    def install(self):
        """Replace the clocks of this process, which is the daemon's."""
        real_monotonic, real_process_time = time.monotonic, time.process_time
        # A thread's CPU time jumps only once its monotonic time has, so the two always agree.
        seen = threading.local()

        def monotonic():
            seen.running = self._running.value
            return real_monotonic() + seen.running + self._frozen.value

        def process_time():
            return real_process_time() + getattr(seen, "running", 0)

        time.monotonic, time.process_time = monotonic, process_time
