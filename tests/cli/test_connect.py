import os
import socket
import subprocess
import sys
from contextlib import closing

from gamed.net.slash_commands import REPLACED, WRONG_TOKEN
from tests.support.daemon import BIN, PATIENCE, ROOT, Client, eventually, gamed
from tests.support.games import gomoku_config

STARTER = [sys.executable, ROOT / "gamed/games/gomoku/starter.py"]


def queue(daemon):
    return daemon.get("/api/arenas")["arenas"][0]["queue"]


def finished(daemon, count):
    matches = daemon.get("/api/matches?status=finished")["matches"]
    return len(matches) >= count and matches


def test_a_program_and_the_house_bot_play_match_after_match(serve, spawn):
    daemon = serve(gomoku_config())
    spawn(BIN / "gamed", "connect", daemon.address("gomoku"), "--", *STARTER)
    spawn(BIN / "gamed", "bot", "gomoku", daemon.address("gomoku"))
    for match in eventually(lambda: finished(daemon, 3)):
        assert {player["name"] for player in match["players"]} == {"starter", "housebot"}
        assert {player["reason"] for player in match["players"]} <= {"won", "lost", "draw"}


def test_the_starter_connects_by_itself(serve):
    daemon = serve(gomoku_config(house_after=0))
    subprocess.run([*STARTER, daemon.address("gomoku")], check=True, timeout=PATIENCE)
    assert finished(daemon, 1)[0]["turns"] >= 9


def test_a_program_that_loses_can_still_give_its_last_answer(serve):
    slow = "import sys, time\nfor line in sys.stdin:\n time.sleep(0.05); print('OK', flush=True)"
    daemon = serve(gomoku_config(house_after=0))
    done = gamed("connect", daemon.address("gomoku"), "--once", "--", sys.executable, "-c", slow)
    assert finished(daemon, 1) and "Traceback" not in done.stderr


def test_it_comes_back_after_a_restart(serve, spawn, reserved_port):
    daemon = serve(gomoku_config(listen=reserved_port))
    spawn(BIN / "gamed", "connect", daemon.address("gomoku"), "--", *STARTER)
    eventually(lambda: queue(daemon) == ["starter"])
    daemon.stop()
    daemon.start()
    eventually(lambda: queue(daemon) == ["starter"])


def test_logging_in_and_being_replaced(serve, spawn, tmp_path):
    daemon = serve(gomoku_config(guests=False))
    token = gamed("ctl", "-c", daemon.config, "account", "add", "Ann").stdout.split()[-1]
    (tmp_path / "token").write_text(f"{token}\r\n", "utf-8-sig")
    connect = [BIN / "gamed", "connect", daemon.address("gomoku")]
    first = spawn(
        *connect,
        "--token-file",
        tmp_path / "token",
        "--",
        *STARTER,
        stderr=subprocess.PIPE,
        text=True,
    )
    eventually(lambda: queue(daemon) == ["Ann"])
    spawn(*connect, "--", *STARTER, env=os.environ | {"GAMED_TOKEN": token})
    assert first.wait(PATIENCE) == 1 and REPLACED in first.stderr.read()
    assert "--token-file" in gamed(*connect[1:], "--", *STARTER).stderr
    wrong = gamed(*connect[1:], "--", *STARTER, env=os.environ | {"GAMED_TOKEN": token + "0"})
    assert wrong.returncode == 1 and WRONG_TOKEN in wrong.stderr


def test_mistakes_end_it_with_a_message(serve, reserved_port):
    daemon = serve(gomoku_config())
    address = daemon.address("gomoku")
    assert "HOST:PORT" in gamed("connect", "nowhere", "--", *STARTER).stderr
    assert "said nothing" in gamed("connect", address, "--", "false").stderr
    hello = gamed("connect", address, "--once", "--", "sh", "-c", "echo hello; cat >/dev/null")
    assert "you sent: hello" in hello.stderr
    assert "doesn't speak it" in gamed("bot", "gomoku", address, "--tls").stderr
    assert "Is the daemon running?" in gamed("bot", "gomoku", f"127.0.0.1:{reserved_port}").stderr


def test_a_line_of_any_size_reaches_the_program_whole(spawn):
    counter = "import sys\nfor line in sys.stdin: print(len(line), flush=True)"
    with socket.create_server(("127.0.0.1", 0)) as arena:
        arena.settimeout(PATIENCE)
        address = f"127.0.0.1:{arena.getsockname()[1]}"
        spawn(BIN / "gamed", "connect", address, "--", sys.executable, "-c", counter)
        with closing(Client(arena.accept()[0])) as program:
            assert program.line() == "/resumable"
            program.send("# resumable secret", "x" * 3_000_000, "y")
            lines = (line for line in iter(program.line, None) if line[0] != "\x1e")
            assert [next(lines), next(lines)] == ["3000001", "2"]


def test_in_a_terminal_it_explains_each_result_and_draws_no_board(serve):
    daemon = serve(gomoku_config(house_after=0))
    chatty = (
        "import sys\nfor line in sys.stdin: print('OK' if 'TURN' not in line else 'hm', flush=1)"
    )
    screen, terminal = os.openpty()
    with open(screen, "rb", 0) as shown, open(terminal, "wb"):
        command = [
            "connect",
            daemon.address("gomoku"),
            "--once",
            "--",
            sys.executable,
            "-c",
            chatty,
        ]
        gamed(*command, stderr=terminal)
        text = shown.read(10_000).decode()
    assert "the answer to TURN is OK <x> <y> (protocol_error)" in text and "its line: hm" in text
    assert "X is BLACK" not in text


def test_it_says_which_side_is_silent(serve, spawn):
    daemon = serve(gomoku_config())
    lost = spawn(
        BIN / "gamed", "connect", daemon.address("web"), "--", *STARTER, stderr=subprocess.PIPE
    )
    mute = spawn(
        BIN / "gamed",
        "connect",
        daemon.address("gomoku"),
        "--",
        "sleep",
        99,
        stderr=subprocess.PIPE,
    )
    for command, hint in ((lost, b"this game's port?"), (mute, b"does it flush")):
        assert b"connected" in command.stderr.readline() and hint in command.stderr.readline()


def test_practice_never_leads_on_to_the_rated_queue(serve):
    arena = {"listen": 0, "max_turns": 3, "house_after": 0, "start_delay": 0}
    daemon = serve({"web": {"listen": 0}, "arenas": {"glisser": arena}})
    starter = [sys.executable, ROOT / "gamed/games/glisser/starter.py"]
    done = gamed("connect", daemon.address("glisser"), "--practice", "--once", "--", *starter)
    (match,) = daemon.get("/api/matches")["matches"]
    assert done.returncode == 0 and match["origin"] == "practice"
