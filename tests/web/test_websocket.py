"""Playing and following a match over a WebSocket, without a browser."""

import json

import pytest
from wsproto import ConnectionType, WSConnection, events

from tests.support.daemon import eventually
from tests.support.games import Pair, gomoku_config


class Socket:
    """A WebSocket client with the methods of a line client, so that `Pair` can play through it."""

    def __init__(self, daemon, path, **headers):
        self.socket, self._peer = daemon.connect("web").socket, WSConnection(ConnectionType.CLIENT)
        extra = [(name.encode(), value.encode()) for name, value in headers.items()]
        self.socket.sendall(self._peer.send(events.Request("localhost", path, extra_headers=extra)))
        self.answer = self._next()

    def _next(self):
        while not (event := next(self._peer.events(), None)):
            self._peer.receive_data(self.socket.recv(65536) or None)
        return event

    def send(self, *lines):
        for line in lines:
            self.socket.sendall(self._peer.send(events.TextMessage(line)))

    def line(self):
        text = ""
        while isinstance(event := self._next(), events.TextMessage):
            text += event.data
            if event.message_finished:
                return text
        return None

    def until(self, start):
        return next(line for line in iter(self.line, None) if line.startswith(start))

    def rest(self):
        return list(iter(self.line, None))


@pytest.fixture
def daemon(serve):
    return serve(gomoku_config() | {"limits": {"queued_output": "64KiB"}})


def test_a_match_is_played_a_line_to_a_message_under_the_ports_limits(daemon):
    Pair(daemon, connect=lambda arena: Socket(daemon, f"/play/{arena}")).finish()
    wordy, flooding = Socket(daemon, "/play/gomoku"), Socket(daemon, "/play/gomoku")
    wordy.send("x" * 100_000)
    assert "limits.line_length" in wordy.rest()[-1]
    flooding.send("OK me", *["x"] * 3000)
    assert "limits.unrequested_lines" in flooding.rest()[-1]


def test_another_site_may_not_play_or_make_games(daemon):
    assert Socket(daemon, "/play/gomoku", Origin="http://other.test").answer.status_code == 403
    assert Socket(daemon, "/play/gomoku", Origin="http://localhost").line() == "ABOUT"
    assert Socket(daemon, "/play/chess").answer.status_code == 404
    assert daemon.http("POST", "/game", {}, {"Origin": "http://other.test"})[0] == 403


def test_a_feed_sends_frames_and_the_result_though_another_viewer_never_reads(daemon):
    pair = Pair(daemon)
    path = f"/api/matches/{daemon.get('/api/matches')['matches'][0]['id']}"
    viewer, _never_reads = Socket(daemon, f"{path}/feed"), Socket(daemon, f"{path}/feed")
    assert json.loads(viewer.line())["match"]["status"] == "live"
    pair.finish()
    last = json.loads(viewer.rest()[-1])
    assert (last["turns"], last["match"]["players"][0]["rank"]) == (9, 1)
    frames = daemon.get(f"{path}/frames")["frames"]
    assert [frame["turn"] for frame in frames] == list(range(10))
    assert len(frames[9]["view"]["row"]) == 5
    assert all(frame == frames[frame["turn"]] for frame in last["frames"])
    assert eventually(lambda: json.loads(Socket(daemon, f"{path}/feed").line())["match"]["seed"])
