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
    count = {1: 9, 2: 11}[version]
    assert len(matches) == count and len({match["game"] for match in matches}) == 6
    if version >= 2:  # An engine played a match, and then played it again as a new version.
        again, first = matches[:2]
        assert (first["replaced"], again["replaced"]) == (True, False)
        assert len({seat["version_hash"] for seat in first["players"] + again["players"]}) == 3
    for match in matches:
        assert len(daemon.get(f"/api/matches/{match['id']}/frames")["frames"]) == match["turns"] + 1
    assert daemon.get("/api/tournaments/sirpent-cup")["matches"] == 1
    assert "red" in daemon.console().ask("account list")
    Pair(daemon, ("五目", "b")).finish()
    assert daemon.get("/api/players/gomoku/b")["matches"] == 2
    assert f"{count + 1} matches verified" in run("verify", "-c", daemon.config)
