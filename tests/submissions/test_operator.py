"""What the operator does to a course: ids, stopping it, and taking it off the config's list."""

import json
from collections import Counter

import pytest

from gamed.cli.class_list import read_students
from tests.support.courses import bot
from tests.support.daemon import eventually


@pytest.mark.parametrize("heading", ["student_id", "ID number", "SIS User ID", "Student Number"])
def test_a_class_list_gives_each_students_id_as_it_is_written(tmp_path, heading):
    (tmp_path / "class.csv").write_text(f"{heading};name\n007;ann\n;bob\n")
    assert read_students(tmp_path / "class.csv") == {"ann": "007", "bob": ""}


def test_only_an_account_that_the_operator_made_can_have_an_id(open_course):
    course = open_course()
    course.sign_up("stranger")
    assert "could be anyone" in course.ask("account id stranger 1", fails=True)
    course.enrol("Ann Lee")
    course.ask("account id Ann Lee 007")
    course.change(join_code=None)
    eventually(lambda: "Ann Lee" in course.marks())
    ids = {name: row["student_id"] for name, row in course.marks().items()}
    assert ids == {"Ann Lee": "007", "stranger": ""}


def test_an_id_is_one_students_alone_and_outlasts_the_account(open_course):
    course = open_course(submissions={"join_code": None})
    course.enrol("ann").submit(bot(0))
    course.enrol("bob")
    course.ask("account id ann 007")
    assert "as ann has it" in course.ask("account id bob 007", fails=True)
    assert "spreadsheet has rounded" in course.ask("account id bob 2.02301E+11", fails=True)
    course.ask("account remove ann")
    assert course.marks()["ann"]["student_id"] == "007"


def test_bots_that_play_alike_get_the_same_luck_for_their_marks(open_course):
    easy = {"name": "easy", "house": "easy", "baseline": {"matches": 2, "score": "70%"}}
    course = open_course(entrants=[easy], matches_per_day=2)
    students = [course.sign_up(name) for name in ("ann", "bob")]
    for student in students:
        student.submit(bot(0) + f"# {student.name}")
    assert course.close()["baselines"][0]["score"] == 0.7
    marking = [match for match in course.matches() if match["purpose"] == "marks"]
    played = Counter(str([move["move"] for move in match["moves"]]) for match in marking)
    assert list(played.values()) == [2, 2]


def test_a_stop_outlasts_a_restart_and_loses_no_version(open_course):
    course = open_course()
    ann = course.sign_up("ann")
    ann.submit(bot(0))
    course.ask("tournament stop course")
    course.restart()
    course.daemon.logs("tournament course was stopped")
    assert ann.upload(bot(1))[0] == 503 and ann.statuses() == {1: "playing"}
    course.ask("tournament start course")
    assert ann.submit(bot(1))["version"] == 2


def test_a_reload_stops_a_course_that_is_no_longer_listed_and_starts_one_that_is(open_course):
    course = open_course()
    ann = course.sign_up("ann")
    ann.submit(bot(0))
    config = json.loads(course.daemon.config.read_text())
    for listed, state in [([], "stopped"), (["course.yaml"], "running")]:
        course.daemon.config.write_text(json.dumps(config | {"tournaments": listed}))
        course.ask("reload")
        eventually(lambda state=state: course.page()["state"] == state)
    assert ann.submit(bot(1))["version"] == 2
