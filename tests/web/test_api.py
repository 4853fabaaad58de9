"""The JSON API of a running daemon."""

from urllib.parse import quote

from tests.support.dumps import from_dump
from tests.support.games import Pair, gomoku_config


def test_a_match_is_served_while_live_and_then_counts_on_the_ladder(serve):
    daemon = serve(gomoku_config())
    pair = Pair(daemon, ("a/b <i>", "五目"))
    pair.exchange()
    (listed,) = daemon.get("/api/matches?status=live&arena=gomoku")["matches"]
    live = daemon.get(f"/api/matches/{listed['id']}")
    assert (live["status"], live["seed"], len(live["moves"])) == ("live", None, 2)
    pair.finish()
    match = daemon.get(f"/api/matches/{listed['id']}")
    assert match["seed"].isdigit() and match["settings"]["size"] == 15
    assert [(p["name"], p["rank"], p["reason"]) for p in match["players"]] == [
        (pair.black.name, 1, "won"),
        (pair.white.name, 2, "lost"),
    ]
    assert match["moves"][8]["move"] == "4,0" and match["moves"][8]["time_ms"] >= 0
    ladder = daemon.get("/api/leaderboard/gomoku")["players"]
    assert [player["name"] for player in ladder] == [pair.black.name, pair.white.name]
    page = daemon.get(f"/api/players/gomoku/{quote(pair.white.name, safe='')}")
    assert (page["losses_by_reason"], page["answer_ms"]["answers"]) == ({"lost": 1}, 4)
    metrics = daemon.get("/metrics")
    assert 'gamed_matches_total{arena="gomoku",status="finished"} 1.0' in metrics
    assert 'gamed_answer_seconds_count{arena="gomoku"} 9.0' in metrics


def test_kind_picks_between_guests_and_accounts(serve, tmp_path):
    from_dump("v1-redo", tmp_path / "data")
    daemon = serve(gomoku_config())

    def listed(path, key, field):
        return [item[field] for item in daemon.get(path)[key]]

    ladder = "/api/leaderboard/gomoku"
    assert listed(ladder, "players", "kind") == ["account"] * 3 + ["guest"] * 2
    assert listed(f"{ladder}?kind=account", "players", "name") == ["ann", "bob", "cy"]
    console = daemon.console()
    assert "exists" in console.ask("account add c\u034fy", fails=True)
    assert console.ask("account add di\ufe0f").startswith("Added di.")
    assert console.ask("account remove b\u200dob") == "Removed b\u200dob."
    console.ask("account remove ann")
    Pair(daemon, ("ann", "eve"))
    anns = "/api/matches?arena=gomoku&player=ann&kind="
    assert listed(f"{anns}guest", "matches", "status") == ["live", "finished"]
    assert listed(f"{anns}account", "matches", "status") == ["finished"] * 4


def test_paging_lists_each_match_once_even_if_matches_end_between_pages(serve):
    daemon = serve(gomoku_config())
    pairs = [Pair(daemon, (f"a{number}", f"b{number}")) for number in range(5)]
    pairs[3].finish()
    pairs[0].finish()
    first = daemon.get("/api/matches?limit=2")
    pairs[4].finish()
    pairs[1].finish()
    second = daemon.get(f"/api/matches?limit=3&player=&before={first['next']}")
    numbers = [match["players"][0]["name"][1] for match in first["matches"] + second["matches"]]
    assert (numbers, second["next"]) == (list("43210"), None)
    assert len(daemon.get("/api/matches?player=a2")["matches"]) == 1


def test_errors_are_json_with_a_fitting_status(serve):
    daemon = serve(gomoku_config())
    for method, path, status in [
        ("GET", "/nowhere", 404),
        ("GET", "/api/matches/%ff%00", 404),
        ("GET", "/api/leaderboard/chess", 404),
        ("GET", "/api/players/gomoku/nobody", 404),
        ("GET", "/api/matches?limit=0", 400),
        ("GET", "/api/matches?status=won", 400),
        ("GET", "/api/matches?before=" + "9" * 30, 400),
        ("GET", "/api/matches?kind=guest", 400),
        ("GET", "/api/leaderboard/gomoku?kind=robot", 400),
        ("DELETE", "/api/matches", 405),
    ]:
        answer = daemon.http(method, path)
        assert answer[0] == status and answer[1]["error"]["message"], path


def test_a_players_matches_can_be_narrowed_to_one_opponent_or_to_its_losses(serve):
    daemon = serve(gomoku_config())
    first = Pair(daemon, ("ann", "bob")).finish()
    Pair(daemon, ("ann", "Cy"))

    def listed(filters):
        return [match["status"] for match in daemon.get(f"/api/matches?{filters}")["matches"]]

    assert listed("player=ann&opponent=bob") == ["finished"]
    assert listed("player=ann&opponent=Cy") == ["live"]
    assert listed(f"player={first.white.name}&lost=true") == ["finished"]
    assert listed(f"player={first.black.name}&lost=true") == listed("player=ANN") == []
    assert listed("player=ANN+&any_case=true") == ["live", "finished"]
    assert daemon.get("/api/matches?player=cy&any_case=true")["player"] == "Cy"
    assert daemon.http("GET", "/api/matches?lost=true")[0] == 400
    assert daemon.http("GET", "/api/players/gomoku/Cy")[0] == 404
    assert daemon.get("/api/players/gomoku?name=Cy&newcomer=true")["played"] == 0
    assert daemon.http("GET", "/api/players/nowhere?name=Cy&newcomer=true")[0] == 404
