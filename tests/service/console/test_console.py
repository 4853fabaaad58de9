"""The console's secret and its commands, on a real daemon."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamed.service.console.command import CommandRefused, find_command
from gamed.service.console.protocol import COMMANDS
from tests.support.daemon import eventually, gamed
from tests.support.dumps import run
from tests.support.games import Pair, gomoku_config


@pytest.fixture
def daemon(serve):
    return serve(gomoku_config())


def live_id(daemon):
    return daemon.get("/api/matches?status=live")["matches"][0]["id"]


def test_the_console_needs_a_secret_that_only_the_daemons_user_can_read(daemon):
    secret = daemon.folder / "data/console.secret"
    assert secret.stat().st_mode & 0o077 == secret.parent.stat().st_mode & 0o077 == 0
    for first in ("status", "POST / HTTP/1.1", "é"):
        stranger = daemon.connect("console")
        assert str(secret) in stranger.line()
        stranger.send(f"{first}\n{secret.read_text()}pause")
        assert stranger.rest() == ["error: that is not the secret"]
    assert "serving" in run("ctl", "-c", daemon.config, "status")
    assert not daemon.get("/api/arenas")["arenas"][0]["paused"]


def test_the_commands_that_show_arenas_players_and_matches(daemon):
    pair, ask = Pair(daemon, ("ok", "Deep Blue")), daemon.console().ask
    pair.exchange()
    match_id = live_id(daemon)
    assert all(word in ask("HELP") for word in ("trace PLAYER", "account rotate NAME"))
    assert daemon.address("gomoku") in ask("arenas")
    assert ask("players").count(f"playing {match_id}") == 2
    assert "[O]" in ask(f"show {match_id[:6]}")
    pair.finish()
    assert f"1. {pair.black.name}" in ask("matches") and "5 in a row" in ask(f"show {match_id}")
    assert "did you mean status?" in ask("stats", fails=True)
    assert "the command is: show ID" in ask("show", fails=True)
    done = gamed("ctl", "-c", daemon.config, "abort", match_id)
    assert done.returncode == 1 and "is over" in done.stderr


def test_watch_and_trace(daemon):
    watcher, tracer = daemon.console(), daemon.console()
    tracer.send("trace ann")
    assert "not here yet" in tracer.line()
    pair = Pair(daemon)
    watcher.send(f"watch {live_id(daemon)}")
    watcher.until("  Start")
    pair.finish()
    assert watcher.until("  Turn 9") and watcher.until("  1. ") and watcher.until("ok")
    tracer.send("")
    lines = [line.split(None, 1)[1] for line in iter(tracer.line, "ok")]
    assert lines[0].startswith("> NEW") and (lines[1], lines[-1]) == ("< OK", "> EXIT")


def test_kick_abort_pause_and_resume(daemon):
    ask = daemon.console().ask
    pair = Pair(daemon)
    ask(f"kick {pair.white.name}")
    assert pair.black.rest() == ["EXIT"]
    pair = Pair(daemon)
    ask(f"abort {live_id(daemon)}")
    assert pair.black.rest() == pair.white.rest() == []
    aborted, kicked = daemon.get("/api/matches")["matches"]
    assert (aborted["status"], kicked["players"][1]["reason"]) == ("aborted", "forfeit")
    ask("pause")
    clients = [daemon.connect("gomoku") for _ in range(2)]
    for client in clients:
        client.send("OK")
    eventually(lambda: ask("players").count("queued") == 2)
    ask("resume gomoku")
    assert clients[0].until("NEW")


def test_adding_rotating_and_removing_an_account(daemon):
    ask = daemon.console().ask
    old = ask("account add Red Fox").split()[-1]
    assert "exists" in ask("account add red fox", fails=True)
    player = daemon.connect("gomoku")
    player.send(f"/auth {old}", "OK")
    eventually(lambda: "account" in ask("players"))
    token = ask("account rotate Red Fox").split()[-1]
    assert "no longer valid" in player.rest()[-1]
    daemon.stop()
    daemon.start()
    pair = Pair(daemon, first=([f"/auth {token}"], []))
    pair.black.send(f"oops {token}")
    pair.white.rest()
    assert "Red Fox" in str(daemon.get("/api/leaderboard/gomoku"))
    ask = daemon.console().ask
    assert "Red Fox" in ask("account list") and ask("account remove Red Fox")
    assert ask("account list") == "None."
    kept = b"".join(path.read_bytes() for path in (daemon.folder / "data").iterdir())
    assert token.encode() not in kept and token not in daemon.log


@given(
    st.lists(
        st.sampled_from(
            [*(command.name for command in COMMANDS), "account", '"', "/", "é", "\t", "%s{}"]
        ),
        min_size=1,
    )
)
def test_any_line_is_a_command_or_is_refused(words):
    try:
        command, argument = find_command(COMMANDS, " ".join(words).strip() or "x")
    except CommandRefused as error:
        assert "command" in str(error)
    else:
        assert command in COMMANDS and argument in " ".join(words)
