"""An organiser's own map, from its file to a record."""

import json
from random import Random

import pytest
from pydantic import ValidationError

from gamed.games.battlesnake.maps.layout import read_layout
from gamed.games.battlesnake.rules import start
from gamed.games.battlesnake.settings import BattlesnakeSettings
from tests.games.battlesnake.web_snakes import run_starter
from tests.support.bots import run, stored, write_tournament
from tests.support.daemon import BIN, eventually, gamed, needs

PICTURE = "##..+..##\n#S.....S#\n...232...\n+..3*3..+\n...232...\n#S.....S#\n##..+..##"
KEPT = {"name": "castle", "picture": PICTURE}
HOUSES = [{"name": level, "house": level} for level in ("easy", "hard")]


def write_map(folder, data=PICTURE):
    path = folder / "maps" / "castle.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def read(folder, data):
    write_map(folder, data)
    keys = {"map": "maps/castle.txt"}
    return BattlesnakeSettings.model_validate(keys, context={"folder": folder})


def opening(picture, count, seed=0, **keys):
    settings = BattlesnakeSettings(map={"name": "own", "picture": picture}, **keys)
    return start(settings, [None] * count, Random(seed).randrange)


@pytest.mark.parametrize(
    "data",
    [
        "\ufeff" + PICTURE.replace("\n", "\r\n") + "\r\n",
        PICTURE.replace("\n", "\r"),
        "\n\n  " + PICTURE.replace("\n", " \n\n  "),
        "\n".join(map(" ".join, PICTURE.split())),
        "\n".join(map("\t".join, PICTURE.split())),
        PICTURE.lower(),
    ],
    ids=["windows", "old mac", "indented", "spaced", "from a spreadsheet", "small s"],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, data):
    settings = read(tmp_path, data)
    assert (settings.map, settings.width, settings.height) == (KEPT, 9, 7)
    assert settings.seats() == (2, 4)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("My map\n" + PICTURE, "line 1: 'M' is not a cell"),
        ("...\n\n....\n...", "line 3: has 4 cells, and the first row has 3"),
        ("#####\n#  ##\n#####", "line 2: has a space between only some"),
        ("..\n..\n..", "is 2 by 3"),
        ("." * 101, "has 101 cells"),
        ("...\n" * 101, "more than 100 rows"),
        ("." * (2**20 + 1), "larger than 1 MiB"),
        (PICTURE.encode("utf-16"), "isn't text in UTF-8"),
        ("###\n#S#\n###", "has room for 1 snakes, and min_players is 2"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, message):
    with pytest.raises(ValidationError, match=message):
        read(tmp_path, data)


def test_settings_from_a_request_or_a_record_read_no_file(tmp_path):
    with pytest.raises(ValidationError, match="can name a file only in"):
        BattlesnakeSettings().changed({"map": str(write_map(tmp_path))})


def test_the_picture_sets_the_starts_the_food_and_the_hazards():
    layout = read_layout(PICTURE)
    rules = opening(PICTURE, 4, minimum_food=50)
    assert set(rules.owners) == set(layout.starts) and list(rules.food) == layout.food
    assert sorted(rules.hazards.values()) == [1] * 12 + [2] * 4 + [3] * 4
    rules.map.after_turn(rules)
    assert set(rules.food) == {*layout.food, *layout.food_spots}


def test_with_only_hazards_drawn_the_rest_is_random_and_outside_them():
    for seed in range(20):
        rules = opening("##...\n#....\n.....\n....#\n...##", 3, seed)
        assert len(rules.owners) == 3 and rules.food
        assert not rules.hazards.keys() & {*rules.owners, *rules.food}


def test_royale_keeps_the_hazards_of_a_file():
    rules = opening(PICTURE, 1, ruleset="royale", shrink_every=1)
    before = dict(rules.hazards)
    rules.play({})
    assert before.items() < rules.hazards.items()


def test_a_daemon_plays_it_and_replays_it_without_the_file(serve, tmp_path):
    path = write_map(tmp_path)
    arena = {"listen": 0, "map": "maps/castle.txt", "max_turns": 5}
    daemon = serve({"web": {"listen": 0}, "arenas": {"battlesnake": arena}})
    status, refusal = daemon.http("POST", "/game", {"map": str(path)})
    assert status == 400 and "map: unknown key" in refusal["error"]["message"]
    path.unlink()
    game_id = daemon.http("POST", "/game", {})[1]["id"]
    for action in ("addhouse", "addhouse", "start"):
        assert daemon.http("PUT", f"/game.{action}/{game_id}")[0] == 200
    eventually(lambda: daemon.get(f"/game/{game_id}")["game_over"])
    assert len(daemon.get(f"/game/{game_id}")["board"]["hazards"]) == 32
    daemon.stop()
    assert gamed("verify", "--data-dir", tmp_path / "data").returncode == 0


def write_cup(folder):
    write_map(folder)
    settings = {"map": "maps/castle.txt", "ruleset": "royale", "shrink_every": 2, "max_turns": 9}
    return write_tournament(folder, HOUSES, game="battlesnake", settings=settings)


def test_a_tournament_finds_it_beside_its_own_file_and_keeps_it(tmp_path):
    run(write_cup(tmp_path))
    assert [match["settings"]["map"] for match in stored(tmp_path / "cup-results")] == [KEPT] * 2


def test_as_a_flag_it_is_found_from_the_current_folder(tmp_path, spawn):
    write_map(tmp_path)
    flags = ("--map", "maps/castle.txt", "--max-turns", 3)
    played = gamed("battlesnake", "house", *flags, "-o", "turns", cwd=tmp_path)
    assert played.returncode == 0
    assert json.loads((tmp_path / "turns").read_text().splitlines()[0])["map"] == "castle"
    tried = gamed("try", "battlesnake", run_starter(spawn), *flags, "--lines", cwd=tmp_path)
    assert tried.returncode == 0 and '"map":"castle"' in tried.stdout


@needs("bwrap")
@pytest.mark.slow
def test_a_flag_is_not_taken_from_the_folder_of_a_like_file(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    like = write_tournament(tmp_path / "elsewhere", HOUSES, game="battlesnake")
    write_map(tmp_path)
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot" / "bot.py").write_text(gamed("starter", "battlesnake").stdout)
    flags = ("--like", like, "--map", "maps/castle.txt", "--max-turns", 3, "--lines")
    tried = gamed("try", "battlesnake", "bot", *flags, cwd=tmp_path)
    assert tried.returncode == 0 and '"map":"castle"' in tried.stdout, tried.stderr


@pytest.mark.slow
def test_a_dask_worker_plays_it(tmp_path, spawn):
    info, local = tmp_path / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    spawn(BIN / "dask", "scheduler", "--port", 0, "--scheduler-file", info, *local)
    eventually(lambda: info.exists() and info.read_text().rstrip().endswith("}"), patience=90)
    address = json.loads(info.read_text())["address"]
    place = ["--name", "far", "--local-directory", tmp_path / "far"]
    spawn(BIN / "dask", "worker", address, "--no-nanny", "--nthreads", 1, *place, *local)
    run(write_cup(tmp_path), "--cluster", address)
    matches = stored(tmp_path / "cup-results")
    assert [match["settings"]["map"] for match in matches] == [KEPT] * 2
    assert all(match["worker"] for match in matches)
