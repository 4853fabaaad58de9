from gamed.service.admission import Admission
from tests.support.games import RACE
from tests.support.world import World


def test_remote_guests_matches_are_rate_limited_by_address(tmp_path):
    world = World(RACE, {"guest_matches": 6}, start_delay=0, turns=1, requeue=True)
    admission = Admission(world.scheduler.timekeeper, world.limiter, tmp_path)
    world.scheduler.check_admission = admission.obstacle
    world.scheduler.listeners.append(admission)

    def play(address, seconds):
        before, clients = len(world.records), [world.connect(), world.connect()]
        for client in clients:
            client.protocol.address = address
            client.say("bot")
        for _ in range(seconds):
            world.advance(1)
            for client in clients:
                client.say("1")
        played = len(world.records) - before
        for client in clients:
            client.hang_up()
        return played

    assert play("192.0.2.1", 9) == 3
    assert 2 <= play("192.0.2.1", 60) <= 4
    assert play("192.0.2.2", 9) == 3
    assert play(None, 60) == 60
