"""A term in small: authors in four languages submit while the daemon is killed again and again.

Each author's requests are checked against what the daemon later shows, and the marks against a
count of the exported matches.
"""

import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from http.client import HTTPException
from random import Random

from tests.support.courses import API, Course
from tests.support.daemon import ROOT, eventually, http
from tests.support.dumps import run
from tests.support.hand_ins import zipped

FILES = {"py": "bot.py", "js": "bot.js", "cpp": "bot.cpp", "java": "Bot.java"}
BASELINES = {"easy": (4, 0.5, 10), "medium": (2, 0.5, 30)}


def source(language, tag, is_broken):
    starter = (ROOT / f"gamed/games/gomoku/starter.{language}").read_text()
    comment = "#" if language == "py" else "//"
    return f"{starter}\n{comment} {tag}\n" + (")(\n" if is_broken else "")


class Author:
    """Sends each of its files at its time, and again until the daemon has answered."""

    def __init__(self, student, language, port, schedule):
        self.student, self.language, self.schedule = student, language, schedule
        self.accepted = {}
        """By version, its source and whether that is broken."""
        self.unanswered = None
        """A file that the daemon may have stored, though it was killed before it could say so."""
        self.received_late = 0
        self._url = f"http://127.0.0.1:{port}{API}/submissions?filename=bot.zip"

    def submit_all(self):
        for number, (moment, is_broken) in enumerate(self.schedule):
            time.sleep(max(0, moment - time.time()))
            text = source(self.language, f"{self.student.name} {number}", is_broken)
            status, answer = self._send(text, is_broken)
            assert status in (202, 403), answer
            if status == 202:
                self.accepted[answer["version"]], self.unanswered = (text, is_broken), None
            else:
                self.received_late += 1

    def _send(self, text, is_broken):
        headers = {"Authorization": f"Bearer {self.student.token}"}
        while True:
            try:
                return http(self._url, "POST", zipped({FILES[self.language]: text}), headers)
            except (OSError, HTTPException):
                self.unanswered = self.unanswered or (text, is_broken)
                time.sleep(0.05)

    def last_good(self):
        """Check its list of versions, and return the one that must play."""
        statuses = self.student.statuses()
        for number in statuses.keys() - self.accepted.keys():
            assert self.unanswered and number == max(statuses)
            self.accepted[number] = self.unanswered
        good = max(
            (n for n, (_, is_broken) in self.accepted.items() if not is_broken), default=None
        )
        assert statuses == {
            number: "failed" if is_broken else "playing" if number == good else "replaced"
            for number, (_, is_broken) in self.accepted.items()
        }
        return good


def run_term(serve, folder, port, *, authors, each, kills, seconds, top, patience):
    """Run a term, assert that nothing was lost, and return some counts."""
    rng, start = Random(1), time.time() + 3
    deadline = start + seconds
    course = Course(
        serve,
        folder,
        config={"web": {"listen": port}},
        submissions={"deadline": datetime.fromtimestamp(deadline, UTC).isoformat()},
        settings={"total_time": "10s", "increment": "100ms"},
        entrants=[
            {
                "name": name,
                "house": name,
                "baseline": dict(zip(("matches", "score", "marks"), keys, strict=True)),
            }
            for name, keys in BASELINES.items()
        ],
        then={"top": top, "format": "knockout"},
    )
    # Authors share these moments, so several send at once.
    moments = [start + rng.uniform(0, seconds - 4) for _ in range(3 * each)]
    everyone = []
    for number in range(authors):
        times = sorted(rng.sample(moments, each))
        if number // len(FILES) % 2 == 0:
            times[-1] = deadline - rng.uniform(0.1, 1)
        schedule = [(moment, number == 5 or rng.random() < 0.25) for moment in times]
        language = list(FILES)[number % len(FILES)]
        everyone.append(Author(course.sign_up(f"student {number}"), language, port, schedule))

    with ThreadPoolExecutor(authors) as threads:
        sending = [threads.submit(author.submit_all) for author in everyone]
        # One kill comes just after a busy moment, one at the deadline, and one during the marking.
        kill_times = [moment + rng.uniform(0, 0.1) for moment in sorted(moments)[: 2 * each]]
        for moment in [*sorted(rng.sample(kill_times, kills - 2)), deadline + 0.05]:
            time.sleep(max(0, moment - time.time()))
            assert "Traceback" not in course.daemon.log
            course.restart()
        for sent in sending:
            sent.result()
    eventually(lambda: everyone[0].student.page()["marks"]["final"], patience=patience)
    course.restart()
    eventually(lambda: course.page()["state"] == "finished", patience=patience)
    final = course.finished("course-final", patience)

    playing = {author.student.name: author.last_good() for author in everyone}
    placed = [(row["name"], row["version"]) for row in course.page()["standings"]]
    assert dict(placed) == {name: version for name, version in playing.items() if version}
    assert {(row["name"], row["version"]) for row in final["standings"]} == set(placed[:top])
    config = course.daemon.config
    run(
        "tournament",
        "export",
        "course",
        "-c",
        config,
        "--format",
        "submissions",
        "-o",
        folder / "out",
    )
    for author in everyone:
        if version := playing[author.student.name]:
            file = folder / "out" / author.student.name.replace(" ", "_") / FILES[author.language]
            assert file.read_text() == author.accepted[version][0]
    matches = course.matches()
    _check_marks(course.marks(), matches, playing)
    assert "verified" in run("verify", "-c", config)
    return {
        "accepted": sum(len(author.accepted) for author in everyone),
        "broken": sum(broken for author in everyone for _, broken in author.accepted.values()),
        "refused as late": sum(author.received_late for author in everyone),
        "in the last second": sum(
            datetime.fromisoformat(one["received"]).timestamp() > deadline - 1
            for author in everyone
            for one in author.student.page()["submissions"]
        ),
        **Counter(f"{match['purpose'] or 'final'} matches" for match in matches),
        "timeouts": sum(
            seat["reason"] == "timeout" for match in matches for seat in match["players"]
        ),
    }


def _check_marks(rows, matches, playing):
    points = defaultdict(list)
    for match in matches:
        if match["purpose"] == "marks" and match["status"] == "finished":
            own, rival = sorted(match["players"], key=lambda seat: seat["name"] in BASELINES)
            assert own["version"] == playing[own["name"]] and match["counted"]
            won = 0.5 if own["rank"] == rival["rank"] else own["rank"] < rival["rank"]
            points[own["name"], rival["name"]].append(won)
    assert rows.keys() == playing.keys()
    for name, row in rows.items():
        marks = 0
        for baseline, (count, needed, worth) in BASELINES.items() if playing[name] else ():
            scores = points[name, baseline]
            assert len(scores) == count and float(row[f"score_{baseline}"]) == sum(scores) / count
            marks += worth * (sum(scores) / count >= needed)
        assert (float(row["marks"]), row["version"]) == (marks, str(playing[name] or ""))
        assert row["marks_final"] == "True"
