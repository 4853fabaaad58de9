import os
import select
import time

from twisted.internet.task import Clock

from gamed.core.timekeeper import Timekeeper
from gamed.net.pollwatch import _WatchedPoll


def test_input_that_comes_late_in_a_long_pass_is_not_dated_from_its_start():
    keeper, pipes, times = Timekeeper(Clock()), [os.pipe() for _ in range(3)], {}
    (slow, to_slow), (other, to_other), (late, to_late) = pipes

    def dawdle(data):
        time.sleep(0.05)
        times.setdefault("first done", time.monotonic())
        if "second begun" in times:
            os.write(to_late, b"x")
            times["written"] = time.monotonic()
        times["second begun"] = True

    with select.epoll() as epoll:
        poll = _WatchedPoll(epoll, keeper)
        poll.shortcuts = {slow: dawdle, other: dawdle}
        poll.shortcuts[late] = lambda data: times.update(arrived=keeper.arrived)
        for file in poll.shortcuts:
            poll.register(file, select.EPOLLIN)
        os.write(to_slow, b"x")
        os.write(to_other, b"x")
        assert [*poll.poll(0, 9)] == [*poll.poll(0, 9)] == []
    assert times["first done"] <= times["arrived"] <= times["written"]
    for file in sum(pipes, ()):
        os.close(file)
