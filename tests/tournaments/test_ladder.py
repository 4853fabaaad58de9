"""What a ladder chooses to play, how it rates versions, and playing one on a fixed field."""

from collections import Counter
from itertools import combinations
from random import Random
from statistics import mean

import pytest
from pytest_twisted import ensureDeferred

from gamed.store.submissions import Submission
from gamed.tournaments import runner
from gamed.tournaments.roster import VersionId
from tests.support.bots import Permits, entrant, graded, program, run, stored, write_tournament
from tests.support.daemon import BIN, eventually, gamed, needs
from tests.support.dumps import edit
from tests.support.dumps import run as run_here
from tests.support.ladders import by_elo, kendall_tau, new_ladder, play_ladder, play_table, ratings
from tests.support.tournaments import exported_page, run_cup, write_cup


def field(count, rng, spread=400):
    return {f"e{number}": rng.gauss(0, spread) for number in range(count)}


def submit(ladder, name, number):
    author = ladder.roster.author(name)
    author.versions[number] = Submission(
        tournament="ladder",
        author=name,
        version=number,
        received=number,
        chosen=number,
        passed=True,
    )
    author.choose_playing()
    return author.playing


def test_it_orders_a_field_as_well_as_a_round_robin_of_twice_the_matches():
    by_ladder, by_round_robin = [], []
    for seed in range(8):
        rng = Random(seed)
        strengths = field(40, rng)
        ladder, all_pairs, decide = (
            new_ladder(strengths),
            new_ladder(strengths),
            by_elo(strengths, rng),
        )
        play_ladder(ladder, decide, 780)
        for pair in combinations(all_pairs.ranked(), 2):
            play_table(all_pairs, pair, decide)
        by_ladder.append(kendall_tau(list(strengths.values()), ratings(ladder)))
        by_round_robin.append(kendall_tau(list(strengths.values()), ratings(all_pairs)))
        assert min(row["played"] for row in ladder.standings_rows()) >= 8
    assert mean(by_ladder) > mean(by_round_robin) - 0.015 > 0.88


@pytest.mark.parametrize(("spread", "most"), [(0, 1500), (400, 1000), (5000, 250)])
def test_it_rests_once_no_order_is_in_doubt_and_wakes_for_a_new_version(spread, most):
    rng = Random(1)
    strengths = field(6, rng, spread)
    ladder, decide = new_ladder(strengths), by_elo(strengths | {"ann": 0}, rng)
    assert play_ladder(ladder, decide, most, may_rest=True)
    newcomer = submit(ladder, "ann", 1)
    (first, *_) = ladder.planner(set(ladder.ranked()), {}, may_rest=True)().tables
    assert first[0] == newcomer


def test_a_version_starts_from_near_its_predecessor_and_can_leave_it():
    rng, others = Random(2), {f"e{number}": 100.0 * number for number in range(10)}
    ladder = new_ladder(others)
    decide = by_elo(others | {VersionId("ann", 1): -100, VersionId("ann", 3): 1300}, rng)
    submit(ladder, "ann", 1)
    play_ladder(ladder, decide, 600)
    before = ratings(ladder)[-1]
    submit(ladder, "ann", 2)
    submit(ladder, "ann", 3)
    rating, error = ladder.rating_fit(fresh=True)()[-1]
    assert before < -400 and before < rating < before + 200 and error > 400
    play_ladder(ladder, decide, 120)
    assert max(ratings(ladder)) == ratings(ladder)[-1]


def test_a_slow_entrant_gets_fewer_matches_and_never_none():
    strengths = dict.fromkeys("abcdefgh", 0)
    ladder = new_ladder(strengths)
    play_ladder(ladder, by_elo(strengths, Random(3)), 800, seconds={"a": 300})
    slow, *others = (row["played"] for row in ladder.standings_rows())
    assert 20 <= slow < min(others) / 2


def test_larger_tables_are_full_and_order_the_field():
    rng, names = Random(4), [f"e{number}" for number in range(9)]

    def decide(seats):
        form = [names.index(seat.name) + rng.gauss(0, 1) for seat in seats]
        return [sorted(form, reverse=True).index(own) + 1 for own in form]

    ladder = new_ladder(names, table_size=4)
    play_ladder(ladder, decide, 160)
    assert kendall_tau(list(range(9)), ratings(ladder)) == 1
    assert sum(row["points"] for row in ladder.standings_rows()) == pytest.approx(2 * 160, abs=0.01)


@needs("bwrap")
def test_a_fixed_field_plays_its_matches_and_can_be_given_more(tmp_path):
    entrants, keys = graded(tmp_path, 4), {"format": "ladder", "defaults": {"reuse": True}}
    done = gamed("tournament", "run", write_tournament(tmp_path, entrants, matches=31, **keys))
    assert (
        done.stderr.count("repeated an earlier one move for move; to vary them, set openings") == 1
    )
    result = run(write_tournament(tmp_path, entrants, matches=40, **keys))
    assert [row["name"] for row in result["standings"]] == ["e0", "e1", "e2", "e3"]
    matches = stored(tmp_path / "cup-results")
    assert result["matches"] == len(matches) == sum(match["counted"] for match in matches) == 40
    seats = Counter(tuple(player["name"] for player in match["players"]) for match in matches)
    assert all(count == seats[pair[::-1]] for pair, count in seats.items())

    (tmp_path / "e3/bot.py").write_text(
        program(row=7, turn="mine = [(x, 7) for x in range(5)] + mine")
    )
    path = write_tournament(tmp_path, entrants, matches=40, **keys)
    assert "e3 has changed" in gamed("tournament", "run", path).stderr
    assert run(path, "--redo", "e3")["standings"][-1]["name"] == "e2"
    assert sum(match["counted"] for match in stored(tmp_path / "cup-results")) == 40
    assert "verified" in run_here("verify", "--data-dir", tmp_path / "cup-results")


@needs("bwrap")
def test_a_bot_that_hangs_holds_up_nobody_else(tmp_path, tmp_path_factory, spawn):
    permits = Permits(tmp_path_factory.mktemp("permits"))
    entrants = [entrant(tmp_path, "slow", program(turn=permits.take, row=9)), *graded(tmp_path, 2)]
    path = write_tournament(
        tmp_path, entrants, format="ladder", matches=12, concurrency=2, share=permits.share
    )
    process = spawn(BIN / "gamed", "tournament", "run", path)
    store = tmp_path / "cup-results/gamed.sqlite3-wal"
    eventually(lambda: store.exists() and len(stored(store.parent)) >= 6)
    permits.give()
    assert process.wait() == 0
    permits.close()


@ensureDeferred
async def test_the_saved_tally_only_saves_time(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_SAVE_TALLY_EVERY", 7)
    path = write_cup(tmp_path, "abc", format="ladder", matches=30, openings="random")
    page = (await run_cup(path)).page
    assert exported_page(path)["standings"] == page["standings"]
    edit(
        tmp_path / "data",
        "UPDATE tallies SET data = "
        "CAST(replace(data, 'matches' || char(30), 'matches' || char(29)) AS BLOB)",
    )
    assert "saved totals of cup" in run_here("verify", "--data-dir", tmp_path / "data", status=1)
    for damage in ("UPDATE tallies SET data = x'c1'", "DELETE FROM tallies"):
        edit(tmp_path / "data", damage)
        assert exported_page(path)["standings"] == page["standings"]


@ensureDeferred
async def test_it_ends_by_itself_and_never_scores_what_the_host_failed(tmp_path, quick_retries):
    path = write_cup(tmp_path, "ab", format="ladder", openings="random")
    failed = await run_cup(path, fails=lambda job: True)
    assert (failed.page["state"], failed.page["matches"]) == ("stopped", 0) and failed.failures
    page = (await run_cup(path)).page
    assert page["state"] == "finished" and 8 <= page["matches"] < 200
