"""The limits on the matches that guests may start."""

from gamed.games.testing import SimulatedHost
from gamed.net.limits import Limits
from gamed.service.guest_limiter import GuestLimiter
from tests.support.games import RACE


def world_with_admission(folder, limits):
    host = SimulatedHost(RACE, limits, start_delay=0, turns=1, requeue=True)
    admission = GuestLimiter(host.scheduler.timekeeper, host.limiter, folder)
    host.scheduler.check_admission = admission.obstacle
    host.scheduler.listeners.append(admission)
    return host


def test_guests_who_wait_for_free_space_are_seated_once_there_is_enough(tmp_path):
    host = world_with_admission(tmp_path, {"free_space": "100PB"})
    for _ in range(2):
        host.connect().say("bot")
    host.advance(10)
    assert not host.started
    host.limiter.limits = Limits(free_space=1)
    host.advance(2)
    assert host.started


def test_remote_guests_matches_are_rate_limited_by_address(tmp_path):
    host = world_with_admission(tmp_path, {"guest_matches": 6})

    def play(address, seconds):
        before, clients = len(host.records), [host.connect(), host.connect()]
        for client in clients:
            client.protocol.address = address
            client.say("bot")
        for _ in range(seconds):
            host.advance(1)
            for client in clients:
                client.say("1")
        played = len(host.records) - before
        for client in clients:
            client.hang_up()
        return played

    assert play("192.0.2.1", 9) == 3
    assert 2 <= play("192.0.2.1", 60) <= 4
    assert play("192.0.2.2", 9) == 3
    assert play(None, 60) == 60
