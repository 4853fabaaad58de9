"""A store of each released format opens whole. Add a dump for each new one, and change none."""

import pytest

from gamed.store import database
from tests.support.dumps import from_dump, run
from tests.support.games import Pair, gomoku_config


@pytest.mark.parametrize("version", range(1, database.CURRENT_FORMAT + 1))
def test_a_store_of_each_format_is_served_added_to_and_verified(serve, tmp_path, version):
    from_dump(f"v{version}", tmp_path / "data")
    daemon = serve(gomoku_config())
    matches = daemon.get("/api/matches")["matches"]
    listed, count = {1: (9, 9), 2: (11, 11), 3: (23, 34)}[version]
    assert len(matches) == listed and len({match["game"] for match in matches}) == 6
    if version >= 2:  # An engine played a match, and then played it again as a new version.
        again, first = matches[-11:-9]
        assert (first["replaced"], again["replaced"]) == (True, False)
        assert len({seat["version_hash"] for seat in first["players"] + again["players"]}) == 3
    for match in matches:
        assert len(daemon.get(f"/api/matches/{match['id']}/frames")["frames"]) == match["turns"] + 1
    assert daemon.get("/api/tournaments/sirpent-cup")["matches"] == 1
    assert "red" in daemon.console().ask("account list")
    Pair(daemon, ("五目", "b")).finish()
    assert daemon.get("/api/players/gomoku/b")["matches"] == 2
    assert f"{count + 1} matches verified" in run("verify", "-c", daemon.config)


def test_a_stored_course_keeps_its_submissions_logs_and_marks(serve, tmp_path):
    from_dump("v3", tmp_path / "data")
    daemon = serve(gomoku_config())
    login = {"Authorization": f"Bearer {daemon.console().ask('account rotate ann').split()[-1]}"}
    _, page = daemon.http("GET", "/api/tournaments/course/submissions", None, login)
    broken, good = page["submissions"]
    assert (good["status"], good["wins"], broken["status"]) == ("playing", 12, "failed")
    assert "ValueError: no move" in broken["log"]
    assert page["marks"]["final"] and page["marks"]["baselines"][0]["played"] == 2
    _, log = daemon.http("GET", f"/api/matches/{good['check_match']}/log", None, login)
    assert "thinking" in log["stderr"]

    export = "tournament", "export", "course", "-c", daemon.config
    run(*export, "--format", "submissions", "-o", tmp_path / "out")
    assert "thinking" in (tmp_path / "out/ann/bot.py").read_text()
    assert ",007," in run(*export).splitlines()[2]
