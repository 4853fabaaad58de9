"""Tournaments that gamed 0.2.0 stored. The places here are the ones that it announced."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from gamed.store import database
from gamed.store.layout import FILE_NAME
from tests.support.tournaments import counted, exported_page, places, run_cup, write_cup


@pytest.fixture(autouse=True)
def released_store(tmp_path):
    (tmp_path / "data").mkdir()
    path = tmp_path / "data" / FILE_NAME
    with closing(sqlite3.connect(path)) as db:
        db.executescript(Path(__file__).with_name("released.sql").read_text("utf-8"))
    database.migrate(path)


def buchholz(page):
    return {row["name"]: row["buchholz"] for row in page["standings"]}


@ensureDeferred
async def test_a_finished_swiss_keeps_its_places_until_it_is_given_more_to_play(tmp_path):
    path = write_cup(tmp_path, "abcde", name="swiss", format="swiss")
    before, again = exported_page(path), await run_cup(path)
    assert again.tries == []
    for page in (before, again.page, exported_page(path)):
        assert places(page) == {"e": 1, "a": 2, "d": 3, "b": 4, "c": 5}
        assert buchholz(page) == {"e": 10, "a": 7, "d": 6, "b": 12, "c": 8}
    longer = await run_cup(write_cup(tmp_path, "abcde", name="swiss", format="swiss", rounds=5))
    # Each has now met all the others, and had a bye, which counts for up to 5.
    points = {row["name"]: row["points"] for row in longer.page["standings"]}
    expected = {
        name: sum(points.values()) - score + min(score, 5) for name, score in points.items()
    }
    assert buchholz(longer.page) == expected


@ensureDeferred
async def test_a_finished_knockout_keeps_its_places_and_gains_the_labels(tmp_path):
    path = write_cup(tmp_path, ["a", "away1", "away2", "d"], name="walkover", format="knockout")
    before, again = exported_page(path), await run_cup(path)
    assert again.tries == []
    for page in (before, again.page, exported_page(path)):
        assert places(page) == {"d": 1, "away1": 2, "away2": 3, "a": 4}
        assert [row["absent"] for row in page["standings"]] == [False, True, True, False]


@ensureDeferred
async def test_a_half_played_swiss_carries_on_under_the_current_rules(tmp_path):
    """The host failed a match of round 1, and the run was stopped as round 3 began."""
    path = write_cup(tmp_path, "abcde", name="half-swiss", format="swiss")
    assert counted(path) == [True] * 7
    run = await run_cup(path)
    assert len(run.tries) == 5 and counted(path) == [True] * 12
    points = {row["name"]: row["points"] for row in run.page["standings"]}
    assert buchholz(run.page)["a"] == min(points["a"], 3) + points["b"] + points["e"]


@ensureDeferred
async def test_a_tie_that_later_matches_were_played_on_is_not_decided_again(tmp_path):
    """The host failed all of a v d, and a went through by its seed and began the final."""
    path = write_cup(tmp_path, "abcd", name="half-knockout", format="knockout")
    assert counted(path) == [True] * 5
    run = await run_cup(path)
    assert run.page["state"] == "finished" and set(counted(path)) == {True}
    assert {frozenset(seats) for _, seats in run.tries} == {frozenset("ab")}
    assert (await run_cup(path)).tries == []


@ensureDeferred
async def test_failed_ties_that_nothing_was_played_on_are_played_when_it_is_run_again(tmp_path):
    """The host failed all of a v d and of the final, so a won without playing."""
    path = write_cup(tmp_path, "abcd", name="failed-final", format="knockout")
    assert places(exported_page(path)) == {"a": 1, "b": 2, "c": 3, "d": 4}
    run = await run_cup(path)
    assert (run.page["state"], run.page["unplayed"]) == ("finished", 0)
    assert all(tie["results"] for ties in run.page["bracket"] for tie in ties)
