import os
import select
import time

from twisted.internet.task import Clock

from gamed.core.timekeeper import Timekeeper
from gamed.net.twisted_private.poll_watcher import _WatchedPoll


def test_input_that_comes_late_in_a_long_pass_is_not_dated_from_its_start():
    timekeeper, pipes, times = Timekeeper(Clock()), [os.pipe() for _ in range(3)], {}
    (slow, to_slow), (other, to_other), (late, to_late) = pipes

    def dawdle():
        time.sleep(0.05)
        times.setdefault("first done", time.monotonic())
        if "second begun" in times:
            os.write(to_late, b"x")
            times["written"] = time.monotonic()
        times["second begun"] = True

    def note_arrival():
        times["arrived"] = timekeeper.input_arrived_at

    handlers = {slow: dawdle, other: dawdle, late: note_arrival}
    with select.epoll() as epoll:
        poll = _WatchedPoll(epoll, timekeeper)
        for file in handlers:
            poll.register(file, select.EPOLLIN)
        os.write(to_slow, b"x")
        os.write(to_other, b"x")
        for _ in range(2):
            for file, _ in poll.poll(0, 9):
                os.read(file, 1)
                handlers[file]()
    assert times["first done"] <= times["arrived"] <= times["written"]
    for file in sum(pipes, ()):
        os.close(file)
