"""A daemon that hosts a course, and the students who submit to it over HTTP."""

import csv
import json
import time
from contextlib import closing
from datetime import UTC, datetime

from tests.support.bots import program
from tests.support.daemon import PATIENCE, eventually
from tests.support.dumps import run

CODE = "plum-river-42"
API = "/api/tournaments/course"
CONFIG = {"web": {"listen": 0}, "console": {"listen": 0}, "tournaments": ["course.yaml"]}
CRASHES = program(turn="raise ValueError('no move')")


def moment(seconds_from_now):
    return datetime.fromtimestamp(time.time() + seconds_from_now, UTC).isoformat()


def bot(waste, row=None, **code):
    """A Gomoku bot that beats every bot with more `waste`, if they have different rows."""
    return program(waste=waste, row=waste if row is None else row, **code)


class Course:
    """A running course. `keys` are its file's, and a change to them needs `write`."""

    def __init__(self, serve, folder, config=(), submissions=(), **keys):
        self.folder = folder
        rules = {"join_code": CODE, "deadline": moment(3600)} | dict(submissions)
        self.keys = {"game": "gomoku", "format": "ladder", "submissions": rules} | keys
        self.write()
        self.daemon = serve(CONFIG | dict(config))

    def write(self):
        (self.folder / "course.yaml").write_text(json.dumps(self.keys))

    def ask(self, command, fails=False):
        with closing(self.daemon.console()) as console:
            return console.ask(command, fails)

    def change(self, **rules):
        self.keys["submissions"] |= rules
        self.write()
        return self.ask("reload")

    def close(self):
        """Let the deadline pass now, and wait for the end."""
        self.change(deadline=moment(0))
        return self.finished("course")

    def finished(self, name, patience=PATIENCE):
        def page():
            status, page = self.daemon.http("GET", f"/api/tournaments/{name}")
            return status == 200 and page["state"] == "finished" and page

        return eventually(page, f"the end of {name}", patience)

    def restart(self):
        self.daemon.stop()
        self.daemon.start()

    def sign_up(self, name, code=CODE):
        status, answer = self.daemon.http(
            "POST", f"{API}/signup", {"name": name, "join_code": code}
        )
        assert (status, answer.get("name")) == (201, name), answer
        return Student(self, name, answer["token"])

    def enrol(self, name):
        """A student whose account the operator makes."""
        return Student(self, name, self.ask(f"account add {name}").split()[-1])

    def page(self):
        return self.daemon.get(API)

    def rested(self):
        def page():
            page = self.page()
            return (
                page["resting"] and not any(row["played"] < 8 for row in page["standings"]) and page
            )

        return eventually(page, "the ladder to rest")

    def matches(self, *options):
        lines = run("export", "-c", self.daemon.config, *options).splitlines()
        return list(map(json.loads, lines))

    def marks(self):
        """The rows of the export, by name."""
        path = self.folder / "marks.csv"
        run("tournament", "export", "course", "-c", self.daemon.config, "-o", path)
        with path.open(encoding="utf-8", newline="") as file:
            return {row["name"]: row for row in csv.DictReader(file)}


class Student:
    """An account, with the requests that it can make."""

    def __init__(self, course, name, token):
        self.course, self.name, self.token = course, name, token

    def http(self, method, path, body=None):
        return self.course.daemon.http(
            method, path, body, {"Authorization": f"Bearer {self.token}"}
        )

    def get(self, path):
        status, answer = self.http("GET", path)
        assert status == 200, answer
        return answer

    def upload(self, content, name="bot.py"):
        data = content.encode() if isinstance(content, str) else content
        return self.http("POST", f"{API}/submissions?filename={name}", data)

    def submit(self, content, name="bot.py"):
        """Upload a file, and return its version's entry once that has a verdict."""
        status, answer = self.upload(content, name)
        assert status == 202, answer
        return self.verdict(answer["version"])

    def verdict(self, version):
        def entry():
            found = {one["version"]: one for one in self.page()["submissions"]}[version]
            return found["status"] != "checking" and found

        return eventually(entry, f"the check of version {version} of {self.name}")

    def page(self):
        return self.get(f"{API}/submissions")

    def statuses(self):
        return {one["version"]: one["status"] for one in self.page()["submissions"]}
