"""What `Engine.next_player` returns for a program that is ready, and for one that has failed."""

import os

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet import reactor

from gamed.core.arena import Arena
from gamed.core.player import AbsentPlayer
from gamed.core.record import Reason
from gamed.core.scheduler import Scheduler
from gamed.core.timekeeper import Timekeeper
from gamed.engines.launcher import Engine
from gamed.engines.process import EngineProcess
from gamed.net.limits import ConnectionLimiter, Limits
from tests.support.games import RACE


def launch(script, **limits):
    arena = Arena(Scheduler(Timekeeper(reactor)), "race", RACE, RACE.settings())
    return Engine(
        RACE.protocol(arena, ConnectionLimiter(Limits(**limits))),
        lambda protocol: EngineProcess(reactor, protocol, ["sh", "-c", script]),
        plays_again=False,
    )


@pytest.mark.parametrize("has_ended", [False, True], ids=["while waiting", "before waiting"])
@ensureDeferred
async def test_a_program_that_exits_at_once_is_an_absent_player(has_ended):
    engine = launch("echo no book >&2; exit 3")
    if has_ended:
        await engine.process.ended
    player = await engine.next_player("fallback")
    assert isinstance(player, AbsentPlayer) and player.name == "fallback"
    assert (player.fault.reason, player.fault.exit_status) == (Reason.CRASHED, 3)
    assert "no book" in player.fault.stderr
    await engine.process.ended


@ensureDeferred
async def test_a_program_that_gives_its_name_is_its_own_player():
    engine = launch("echo ann; read line")
    player = await engine.next_player("fallback")
    assert player is engine.protocol and player.name == "ann"
    player.dismiss("the test is over")
    await engine.process.ended


@ensureDeferred
async def test_a_program_that_leaves_on_being_told_that_it_is_late_has_not_crashed():
    engine = launch("read line", handshake=0.01)
    refuse = engine.protocol.refuse

    def refuse_and_let_it_exit(message):
        refuse(message)
        os.waitid(os.P_PID, engine.process.pid, os.WEXITED | os.WNOWAIT)

    engine.protocol.refuse = refuse_and_let_it_exit
    assert (await engine.next_player()).fault.reason is Reason.TIMEOUT
    await engine.process.ended
