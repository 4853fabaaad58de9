"""A daemon that has something to show on every kind of page."""

from typing import NamedTuple

from gamed import games
from tests.support.bots import entrant
from tests.support.courses import CRASHES, Course, bot
from tests.support.daemon import eventually
from tests.support.games import Pair
from tests.support.pages import (
    ALL_DRAWN,
    latest_match,
    lone_snake,
    move_sideways_until_dead,
    play_cup,
)

SHORT_SNAKES = {"game": "battlesnake", "settings": {"width": 7, "height": 7, "max_turns": 12}}


class Showcase(NamedTuple):
    daemon: object
    token: str
    """That of an author in the course."""
    paths: dict[str, str]
    """A path to each kind of page, by a name for it."""


def showcase(serve, folder, names):
    """`names` are those of at least five entrants."""
    arenas = {name: {"listen": 0, "start_delay": 0, "exhibition": True} for name in games.names()}
    arenas["gomoku"]["total_time"] = "1h"
    arenas["battlesnake"] |= {"min_players": 1, "move_time": "20s"}
    staff = {"name": "staff", "house": True, "baseline": {"matches": 2, "score": 0, "marks": 5}}
    course = Course(serve, folder, config={"arenas": arenas}, entrants=[staff], openings="none")
    daemon, author = course.daemon, course.sign_up("An author " + names[0][:50])
    author.submit(bot(1, turn="print('thinking', file=sys.stderr)"))
    author.submit(CRASHES)
    check = author.get("/api/matches?arena=course")["matches"][-1]["id"]

    Pair(daemon, names[:2]).finish()
    finished = latest_match(daemon, "gomoku")["id"]
    Pair(daemon, names[2:4]).exchange()
    snake, lost = lone_snake(daemon)
    move_sideways_until_dead(snake)

    entrant(folder / "hand-ins", "broken", "raise ValueError('a secret')")
    hand_ins = {"entrants_from": "hand-ins", "defaults": {"command": "python3 bot.py"}}
    play_cup(daemon, names[:12], "league", **ALL_DRAWN, **hand_ins)
    play_cup(daemon, names, "knockout", format="knockout")
    play_cup(daemon, names[1:] if len(names) % 2 == 0 else names, "swiss", format="swiss", rounds=2)
    play_cup(
        daemon,
        names,
        "heats",
        format="knockout",
        table_size=4,
        matches_per_pairing=1,
        **SHORT_SNAKES,
    )
    play_cup(daemon, names[:2], "test", sprt={"elo0": 0, "elo1": 200}, matches_per_pairing=20)
    lobby = daemon.http("POST", "/game", {"arena": "battlesnake"})[1]["id"]
    daemon.http("PUT", f"/game.addhouse/{lobby}")

    def exhibition(game):
        match = daemon.get(f"/api/arenas/{game}/showing")["id"]
        return f"/match/{match}"

    eventually(lambda: latest_match(daemon, "battlesnake")["status"] == "finished")
    tournaments = ("league", "knockout", "swiss", "heats", "test", "course")
    paths = {
        "home": "/",
        "matches": "/matches",
        "arena": "/arena/gomoku",
        "player": "/player/battlesnake/sid",
        "entrant": f"/player/knockout/{names[1]}",
        "left out": "/player/league/broken",
        "finished match": f"/match/{finished}?turn=9",
        "live match": f"/match/{latest_match(daemon, 'gomoku')['id']}",
        "loss": f"/match/{lost}?why=0",
        "own log": f"/match/{check}?turn=3",
        **{game: exhibition(game) for game in ("glisser", "quidditch", "sirpent")},
        "tournaments": "/tournaments",
        **{name: f"/tournament/{name}" for name in tournaments},
        "submit": "/submit/course",
        "lobby": f"/lobby/{lobby}",
        "play": "/play/gomoku",
        "form": "/play/quidditch",
        "projector": "/projector?arena=knockout",
        "projector's match": "/projector?arena=gomoku",
        "not found": "/nope",
    }
    return Showcase(daemon, author.token, paths)
