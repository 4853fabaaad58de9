from twisted.internet.defer import Deferred
from twisted.internet.task import Clock

from gamed.util.wakeup import Wakeup


def test_a_wake_before_the_wait_ends_that_wait_and_no_later_one():
    clock = Clock()
    wakeup = Wakeup(clock)
    wakeup.wake()
    first = Deferred.fromCoroutine(wakeup.wait(5))
    clock.advance(0)
    second = Deferred.fromCoroutine(wakeup.wait(5))
    clock.advance(4)
    assert first.called and not second.called
    clock.advance(1)
    assert second.called
