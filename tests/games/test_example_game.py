import runpy

from gamed.games.testing import SimulatedHost
from tests.support.daemon import ROOT


def test_a_late_move_is_a_timeout_even_if_the_protocol_calls_it_illegal():
    game = runpy.run_path(str(ROOT / "docs/example-game/nim.py"))["GAME"]
    host = SimulatedHost(game, start_delay=0, move_time=1)
    clients = {name: host.connect() for name in "ab"}
    for name, client in clients.items():
        client.say(name)
    host.clock.rightNow += 2  # The move is read before the timer for its deadline has run.
    clients[host.started[0].names[0]].say("1")
    late = host.records[0].players[0]
    assert (late.rank, late.reason, late.fault.time_used) == (2, "timeout", 2)
