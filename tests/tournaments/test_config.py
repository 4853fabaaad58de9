import sys

import pytest

from gamed import games
from gamed.tournaments import tournament_config
from gamed.util.user_file import BadFile
from tests.support.bots import entrant, write_tournament
from tests.support.daemon import ROOT, needs

HOUSES = [{"name": name, "house": True} for name in "abcd"]


def load(path):
    return tournament_config.load(path, [tournament_config.default_results_folder(path)])


@needs("bwrap")
@pytest.mark.parametrize(
    "path", sorted((ROOT / "etc/tournaments").glob("*.yaml")), ids=lambda p: p.stem
)
def test_the_examples_are_valid(path):
    config = load(path)
    assert config.game.name in games.names() and not any(e.problem for e in config.entrants)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"game": "chess"}, "game: unknown game"),
        ({"format": "league"}, "format: should be 'round_robin'"),
        ({"table_size": 3}, "a match takes 2 players"),
        ({"game": "sirpent", "table_size": 5}, "there are 4"),
        ({"format": "swiss", "rounds": 4}, "without meeting twice"),
        ({"rounds": 4}, "matches_per_pairing"),
        ({"sprt": {"elo0": 0, "elo1": 5}}, "just two entrants"),
        ({"sprt": {"elo0": 5, "elo1": 0}}, "elo1 should be more"),
        ({"settings": {"sise": 9}}, "settings.sise: unknown key; did you mean size?"),
        ({"name": "a/b"}, "name: should be"),
        ({"entrants_from": "nowhere"}, "No such file"),
        ({"game": "sirpent", "openings": "x"}, "Sirpent has none"),
    ],
)
def test_a_bad_file_says_why(tmp_path, keys, message):
    with pytest.raises(BadFile, match=r"cup\.yaml") as error:
        load(write_tournament(tmp_path, HOUSES, **keys))
    assert message in str(error.value)


@needs("bwrap")
def test_all_problems_are_reported_at_once_by_entrant(tmp_path):
    entrants = [
        entrant(tmp_path, "good"),
        {"name": "GOOD", "house": True},
        {"name": "lost", "command": ["./missing"]},
        {"name": "typo", "comand": "x"},
        {"name": "both", "house": True, "url": "http://127.0.0.1:1"},
        {"name": "web", "url": "http://127.0.0.1:1"},
        {"name": "team", "team": "t.json"},
        {"account": "ann"},
        {"name": "greedy", "dir": ".", "command": ["true"]},
        {"name": "nosy", "command": ["cat", "cup.yaml"]},
    ]
    with pytest.raises(BadFile) as error:
        load(write_tournament(tmp_path, entrants, concurrency=0))
    for expected in (
        "concurrency: should be greater than 0",
        "another entrant called GOOD",
        "(lost): there is no program called ./missing",
        "(typo): unknown key; did you mean command?",
        "(both): needs just one of",
        "(web): Gomoku has no bots that are web servers",
        "(team): Gomoku has no teams",
        "ann is entered as an account",
        "greedy could read the config, this file or the data",
        "nosy could read",
    ):
        assert expected in str(error.value)


@needs("bwrap")
def test_a_folder_may_be_shared_but_not_hold_a_rivals(tmp_path):
    one, inner = entrant(tmp_path, "one"), entrant(tmp_path / "one", "inner")
    assert len(load(write_tournament(tmp_path, [one, one | {"name": "twin"}])).entrants) == 2
    with pytest.raises(BadFile, match="one could read the files of inner"):
        load(write_tournament(tmp_path, [one, inner | {"dir": "one/inner"}]))


@needs("bwrap")
@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("command: [../rival/bot.py]", "outside its own folder"),
        ("command: [link/../../rival/bot.py]", "outside its own folder"),
        ("memory: 64GiB", "unknown key"),
        ("dir: ../rival", "unknown key"),
        ("command: [a", "bot.yaml:1"),
        ("name: rival", None),
        ('name: "rival\\u034f"', None),
        ('name: "\\u3164"', None),
        ("command: python3 bot.py", None),
    ],
)
def test_a_bot_file_can_harm_only_its_own_entrant(tmp_path, text, problem):
    usual = entrant(tmp_path / "bots", "rival")["command"]
    entrant(tmp_path / "bots", "mine")
    (tmp_path / "bots/rival/bot.py").chmod(0o755)
    (tmp_path / "bots/mine/x/y").mkdir(parents=True)
    (tmp_path / "bots/mine/link").symlink_to("x/y")
    (tmp_path / "bots/mine/bot.yaml").write_text(text)
    path = write_tournament(tmp_path, None, entrants_from="bots", defaults={"command": usual})
    mine, rival = load(path).entrants
    assert (mine.name, rival.name, rival.problem) == ("mine", "rival", None)
    assert problem in mine.problem if problem else not mine.problem


@pytest.mark.parametrize("name", ["bot.yml", "Bot.yaml", "bot.yaml.txt"])
def test_a_misnamed_bot_file_is_not_passed_over(tmp_path, name):
    for folder in "ab":
        entrant(tmp_path / "bots", folder)
    (tmp_path / "bots/a" / name).write_text("command: [./other]")
    usual = {"command": [sys.executable, "bot.py"]}
    path = write_tournament(tmp_path, None, entrants_from="bots", defaults=usual, sandbox=False)
    problems = [one.problem for one in tournament_config.load(path, []).entrants]
    assert problems == [f"{name} should be called bot.yaml", None]


@needs("bwrap")
@pytest.mark.parametrize("command", [f"{sys.executable} bot.py", [sys.executable, "bot.py"]])
def test_a_bot_file_with_no_command_keeps_the_default_however_that_is_written(tmp_path, command):
    entrant(tmp_path / "bots", "a")
    entrant(tmp_path / "bots", "b")
    (tmp_path / "bots/a/bot.yaml").write_text("name: Ada")
    path = write_tournament(tmp_path, None, entrants_from="bots", defaults={"command": command})
    assert [(one.name, one.problem) for one in load(path).entrants] == [("Ada", None), ("b", None)]
