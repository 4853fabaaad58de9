from collections import Counter
from pathlib import Path
from random import Random

import pytest

from gamed.games.glisser.game import GAME
from gamed.games.glisser.position import TEAMS
from gamed.games.glisser.settings import STANDARD_BOARDS, GlisserSettings
from tests.support.bots import run, stored, write_tournament
from tests.support.daemon import ROOT, gamed, needs
from tests.support.hand_ins import HOUSES, write


def openings(value, **settings):
    return GAME.openings(value, Path(), GlisserSettings(**settings), [])


def movable(settings):
    objects = settings.start_layout().objects
    return {(x, y, kind, team) for y, x, kind, team, _ in objects if kind != "goal"}


def seen_by_the_next_team(objects, players):
    for _ in range(4 // players):
        objects = {
            (13 - y, x, kind, TEAMS[(TEAMS.index(team) + 1) % 4]) for x, y, kind, team in objects
        }
    return objects


@pytest.mark.parametrize("players", [2, 4])
def test_random_openings_are_seeded_varied_and_the_same_from_every_side(players):
    standard, opening = GlisserSettings(players=players), openings("random", players=players)
    first, again = ([opening(n, Random(n))["board"] for n in range(300)] for _ in range(2))
    assert first == again and len(set(first)) > 295 and STANDARD_BOARDS[players] not in first
    whole_set = Counter(item[2:] for item in movable(standard))
    for board in first:
        objects = movable(standard.changed({"board": board}))
        assert Counter(item[2:] for item in objects) == whole_set
        assert seen_by_the_next_team(objects, players) == objects


@pytest.mark.parametrize("value", [None, "none", "None"])
def test_there_are_none_unless_they_are_asked_for(value):
    assert openings(value) is openings(value, board=STANDARD_BOARDS[2]) is None


@pytest.mark.parametrize(
    ("value", "settings", "message"),
    [
        ("book.txt", {}, "should be random or none"),
        ({"file": "book.txt"}, {}, "should be random or none"),
        ("random", {"board": STANDARD_BOARDS[2]}, "leave out one of them"),
    ],
)
def test_what_cannot_be_played_is_an_error(value, settings, message):
    with pytest.raises(ValueError, match=message):
        openings(value, **settings)


@needs("bwrap")
def test_the_starter_plays_each_opening_from_both_sides_and_the_records_verify(tmp_path):
    write(tmp_path, {"bots/ann.py": (ROOT / "gamed/games/glisser/starter.py").read_text()})
    keys = {"game": "glisser", "settings": {"max_turns": 4}, "matches_per_pairing": 4, "seed": 1}
    path = write_tournament(tmp_path, HOUSES[:1], entrants_from="bots", openings="random", **keys)
    assert run(path)["faults"] == {}
    boards = Counter(match["settings"]["board"] for match in stored(tmp_path / "cup-results"))
    assert list(boards.values()) == [2, 2]
    assert "4 matches verified" in gamed("verify", "--data-dir", tmp_path / "cup-results").stdout
