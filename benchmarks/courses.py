"""Signing up for a course and submitting to it, for the benchmarks that need one."""

import json
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from benchmarks.harness import Server
from gamed import games

API = "/api/tournaments/course"


def course_config(game: str = "gomoku", **more: Any) -> dict[str, Any]:
    course = {
        "name": "course",
        "game": game,
        "format": "ladder",
        "submissions": {"open": True},
        "entrants": [{"name": "easy", "house": "easy", "baseline": {}}],
    }
    return {"web": {"listen": 0}, "console": {"listen": 0}, "tournaments": [course]} | more


def starter(game: str) -> str:
    return (games.load(game).folder / "starter.py").read_text()


def ask(server: Server, path: str, token: str = "", body: bytes | None = None) -> Any:
    with closing(HTTPConnection("127.0.0.1", server.ports["web"], timeout=120)) as connection:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        answer = json.loads(response.read())
    assert response.status < 300, answer
    return answer


def sign_up(server: Server, name: str) -> str:
    return str(ask(server, f"{API}/signup", body=json.dumps({"name": name}).encode())["token"])


def submit(server: Server, token: str, name: str, content: bytes) -> None:
    """Return once the submission has passed its check."""
    ask(server, f"{API}/submissions?filename={name}", token, content)
    while (newest := ask(server, f"{API}/submissions", token)["submissions"][0])["progress"]:
        time.sleep(0.01)
    assert newest["status"] == "playing", newest
