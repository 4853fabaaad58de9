import os
import select
import time
from types import SimpleNamespace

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

    def handle(handler, file, flags):
        os.read(file, 1)
        handler()

    handlers = {slow: dawdle, other: dawdle, late: note_arrival}
    reactor = SimpleNamespace(_selectables=handlers, _doReadOrWrite=handle)
    with select.epoll() as epoll:
        poll = _WatchedPoll(reactor, epoll, timekeeper)
        for file in handlers:
            poll.register(file, select.EPOLLIN)
        os.write(to_slow, b"x")
        os.write(to_other, b"x")
        assert poll.poll(0, 9) == poll.poll(0, 9) == []
    assert times["first done"] <= times["arrived"] <= times["written"]
    for file in sum(pipes, ()):
        os.close(file)
