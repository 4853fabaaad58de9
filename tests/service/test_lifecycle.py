"""Starting, reloading and stopping a real daemon."""

import json
import signal
import socket
import ssl
import subprocess

import pytest
import trustme

from tests.support.daemon import BIN, PATIENCE, Client, eventually, gamed
from tests.support.dumps import run
from tests.support.games import Pair, gomoku_config


def test_a_port_in_use_is_one_line_that_names_the_arena(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        (tmp_path / "c.yaml").write_text(json.dumps(gomoku_config(listen=taken.getsockname()[1])))
        command = [BIN / "twistd", "-n", "gamed", "-c", "c.yaml"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode and "gomoku" in line and "in use" in line


def test_a_reload_adds_changes_and_removes_arenas_and_matches_end_as_they_began(
    serve, reserved_port
):
    config = gomoku_config()
    config["arenas"]["old"] = config["arenas"]["gomoku"] | {
        "game": "gomoku",
        "listen": reserved_port,
    }
    daemon = serve(config)
    running, in_removed_arena = Pair(daemon), Pair(daemon, arena="old")
    waiting = daemon.connect("old")
    waiting.line()
    waiting.send("OK idle")
    eventually(lambda: "idle" in run("ctl", "-c", daemon.config, "players"))
    config["arenas"]["new"] = config["arenas"].pop("old") | {"listen": 0}
    config["arenas"]["gomoku"] |= {"size": 9, "length": 3}
    daemon.config.write_text(json.dumps(config))
    daemon.process.send_signal(signal.SIGHUP)
    daemon.logs("reloaded")
    assert waiting.rest() == []
    with pytest.raises(ConnectionRefusedError):
        daemon.connect("old")
    running.finish()
    in_removed_arena.finish()
    Pair(daemon, arena="new").finish()
    Pair(daemon)
    newest = daemon.get("/api/matches")["matches"][0]["id"]
    assert daemon.get(f"/api/matches/{newest}")["settings"]["size"] == 9


def test_a_bad_reload_changes_nothing(serve, reserved_port):
    daemon = serve(gomoku_config(listen=reserved_port))
    ask = daemon.console().ask
    daemon.config.write_text(json.dumps(gomoku_config(sise=9)))
    assert "did you mean size?" in ask("reload", fails=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        config = gomoku_config(size=9, listen=taken.getsockname()[1])
        config["arenas"]["moved"] = {"game": "gomoku", "listen": reserved_port}
        daemon.config.write_text(json.dumps(config))
        assert "in use" in ask("reload", fails=True)
    assert [a["settings"]["size"] for a in daemon.get("/api/arenas")["arenas"]] == [15]
    Pair(daemon).finish()
    daemon.config.write_text(json.dumps(config | {"data_dir": "other"}))
    assert "data_dir needs a restart" in ask("reload")
    assert daemon.port("moved") == reserved_port
    assert daemon.connect("moved").line() == "ABOUT"


def test_a_drain_lets_matches_end_and_starts_none(serve, reserved_port):
    daemon = serve(gomoku_config(listen=reserved_port, requeue=True))
    pair = Pair(daemon)
    daemon.process.send_signal(signal.SIGTERM)
    daemon.logs("stopping")
    assert daemon.http("GET", "/healthz")[0] == 503
    with pytest.raises(ConnectionRefusedError):
        daemon.connect("gomoku")
    pair.last_move()
    assert pair.white.line() == "MOVE 4 0" and not any("NEW" in line for line in pair.black.rest())
    assert daemon.process.wait(PATIENCE) == 0
    assert "(won)" in run("matches", "-c", daemon.config)


@pytest.mark.parametrize(("limit", "signals"), [("100ms", 1), ("1h", 2)])
def test_the_drain_time_or_a_second_signal_aborts_the_running_matches(serve, limit, signals):
    daemon = serve(gomoku_config() | {"drain_time": limit})
    pair = Pair(daemon)
    for _ in range(signals):
        daemon.process.send_signal(signal.SIGTERM)
        daemon.logs("stopping")
    assert pair.black.rest() == [] and daemon.process.wait(PATIENCE) == 0
    assert "aborted: the daemon was stopped" in run("matches", "-c", daemon.config)


def test_tls_on_every_port_with_a_full_chain_and_renewal(serve, tmp_path):
    def issue_certificate():
        """Write a new certificate, and return a function that connects trusting only that."""
        root = trustme.CA()
        leaf = root.create_child_ca().issue_cert("127.0.0.1")
        leaf.private_key_pem.write_to_path(tmp_path / "key.pem")
        (tmp_path / "chain.pem").write_bytes(b"".join(pem.bytes() for pem in leaf.cert_chain_pems))
        root.cert_pem.write_to_path(tmp_path / "root.pem")
        context = ssl.create_default_context()
        root.configure_trust(context)
        return lambda name: Client(
            context.wrap_socket(daemon.connect(name).socket.dup(), server_hostname="127.0.0.1")
        )

    listen = {"listen": "ssl:0:interface=127.0.0.1:privateKey=key.pem:certKey=chain.pem"}
    trusting_old = issue_certificate()
    daemon = serve(gomoku_config(**listen) | {"web": listen, "console": listen})
    pair = Pair(daemon, connect=trusting_old)
    trusting_new = issue_certificate()
    run("ctl", "-c", daemon.config, "reload")
    pair.finish()
    with pytest.raises(ssl.SSLCertVerificationError):
        trusting_old("gomoku")
    polite = trusting_new("gomoku")
    polite.send("OK polite")
    assert polite.line() == "ABOUT"
    eventually(lambda: "polite" in run("ctl", "-c", daemon.config, "players"))
    polite.socket.unwrap()
    assert "polite" not in run("ctl", "-c", daemon.config, "players")
    web = trusting_new("web")
    web.send(b"GET /healthz HTTP/1.0\r\n\r\n")
    assert "200" in web.line()
    daemon.connect("gomoku").send(b"plain text\n" * 9)
    bot = ["bot", "gomoku", daemon.address("gomoku"), "--once"]
    assert "TLS failed" in gamed(*bot, "--tls").stderr
    done = gamed(*bot, "--practice", "--ca-file", tmp_path / "root.pem")
    assert done.returncode == 0 and "is over" in done.stderr


def test_the_log_has_a_line_for_each_start_and_end_that_no_name_can_forge(serve):
    daemon = serve(gomoku_config() | {"log_format": "json"})
    Pair(daemon, ('a\r"}\x1b\u2028{x}', "b")).finish()
    daemon.logs("match_ended")
    events = [json.loads(line) for line in daemon.log.splitlines()]
    started, ended = (event for event in events if "event" in event)
    assert sorted(started["players"]) == ['a"}{x}', "b"]
    assert (ended["match"], ended["players"][0]["rank"]) == (started["match"], 1)


def test_after_a_reload_that_asks_for_more_free_space_only_accounts_play(serve):
    daemon = serve(gomoku_config())
    ask = daemon.console().ask
    daemon.config.write_text(json.dumps(gomoku_config() | {"limits": {"free_space": "100PB"}}))
    ask("reload")
    guests = [daemon.connect("gomoku") for _ in range(2)]
    for guest in guests:
        guest.send("/verbose", "OK guest")
        assert "limits.free_space" in guest.until("# Guests")
    tokens = [[f"/auth {ask(f'account add {name}').split()[-1]}"] for name in "xy"]
    Pair(daemon, first=tokens).finish()


def test_a_bot_plays_through_a_unix_socket(serve, tmp_path):
    daemon = serve(gomoku_config(listen="unix:g.sock") | {"console": {"listen": "unix:c.sock"}})
    with socket.socket(socket.AF_UNIX) as sock:
        sock.connect(str(tmp_path / "g.sock"))
        assert sock.recv(99) == b"ABOUT\n"
    assert "g.sock" in run("ctl", "-c", daemon.config, "arenas")
