"""A match that the host fails is tried again, and decides nothing until it has been played."""

from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred

from gamed.tournaments import dispatcher, standings_text
from tests.support.tournaments import counted, exported_page, round_of, run_cup, write_cup

pytestmark = pytest.mark.usefixtures("quick_retries")


def first_match_of_b(job):
    return job.seats[0] == "b" and round_of(job) == 0


def outcome(page):
    """The parts of a tournament's page that don't depend on the ids of the matches."""
    ties = [(tie["names"], tie["winner"]) for ties in page["bracket"] or () for tie in ties]
    return page["state"], page["matches"], page["standings"], ties


@pytest.mark.parametrize("form", ["round_robin", "gauntlet", "swiss", "knockout"])
@ensureDeferred
async def test_running_again_ends_as_if_the_host_had_never_failed(tmp_path, form):
    (tmp_path / "sound").mkdir()
    sound = await run_cup(write_cup(tmp_path / "sound", "abcd", format=form))
    path = write_cup(tmp_path, "abcd", format=form)
    failed = await run_cup(path, first_match_of_b)
    assert failed.page["state"] == "stopped"
    assert failed.page["to_retry"] == failed.page["unplayed"] == len(failed.failures) > 0
    assert "places aren't final" in standings_text.standings(failed.page)
    assert outcome(exported_page(path)) == outcome(failed.page)
    assert counted(path) == [True] * failed.page["matches"]
    resumed = await run_cup(path)
    assert outcome(resumed.page) == outcome(sound.page) and not resumed.failures
    assert counted(path) == [True] * sound.page["matches"]


@ensureDeferred
async def test_a_knockout_goes_on_only_where_nothing_depends_on_the_failed_match(tmp_path):
    path = write_cup(tmp_path, "abcdefgh", format="knockout")
    first, second = (await run_cup(path, first_match_of_b)).page["bracket"]
    assert [tie["names"] for tie in first if not tie["winner"]] == [["b", "g"]]
    assert second[0]["winner"] and second[1]["waiting"] and not second[1]["results"]
    assert set(counted(path)) == {True}


@ensureDeferred
async def test_a_failure_during_a_redo_leaves_the_later_swiss_rounds_counted(tmp_path):
    path = write_cup(tmp_path, "abcd", format="swiss")
    await run_cup(path)
    await run_cup(path, first_match_of_b, redo=["b"])
    page = exported_page(path)
    assert (page["state"], page["matches"], sum(counted(path))) == ("stopped", 7, 7)


@ensureDeferred
async def test_a_verdict_that_was_reached_without_a_pair_stands(tmp_path):
    path = write_cup(tmp_path, "ab", sprt={"elo0": 0, "elo1": 700}, concurrency=1)
    first = await run_cup(path, lambda job: job.fixture.key == '[0,0,["a","b"]]')
    assert first.page["state"] == "finished" and first.page["unplayed"] == 1
    again = await run_cup(path)
    assert again.tries == [] and again.page == first.page


@ensureDeferred
async def test_each_wait_is_longer_and_other_matches_are_played_meanwhile(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatcher, "_RETRY_DELAYS", (0.1, 0.3))
    run = await run_cup(write_cup(tmp_path, "ab", concurrency=1), lambda job: job.seats[0] == "a")
    first, second = pairwise(when for when, seats in run.tries if seats[0] == "a")
    assert first[1] - first[0] >= 0.1 and second[1] - second[0] >= 0.3
    assert run.page["matches"] == 1


@ensureDeferred
async def test_a_host_that_fails_everything_is_not_sent_the_whole_schedule(tmp_path):
    run = await run_cup(write_cup(tmp_path, "ab", sprt={"elo1": 5}), lambda job: True)
    assert run.page["state"] == "stopped" and len(run.tries) < 500


@pytest.mark.parametrize("form", ["round_robin", "swiss", "knockout"])
@ensureDeferred
async def test_two_entrants_that_cannot_start_hold_up_nothing(tmp_path, form):
    path = write_cup(tmp_path, "abcd", format=form, rounds=3 if form == "swiss" else None)
    run = await run_cup(path, broken=["b", "c"])
    assert run.page["state"] == "finished" and "no player could start" in run.failures[0]
    assert {row["name"] for row in run.page["standings"][:2]} == {"a", "d"}
    assert (await run_cup(path)).tries == []
