"""Each game explains itself, with the settings that hold where it is shown."""

import pytest
from playwright.sync_api import expect

from gamed import games
from tests.support.daemon import Daemon
from tests.support.games import Pair
from tests.support.pages import PHONE, latest_match, play_cup

ARENAS = {name: {"game": name, "exhibition": True} for name in games.names()} | {
    "renju": {
        "game": "gomoku",
        "rule": "renju",
        "total_time": "90s",
        "move_time": "30s",
        "start_delay": 0,
    },
    "four": {"game": "glisser", "players": 4, "max_turns": 50, "guests": False},
    "pools": {
        "game": "battlesnake",
        "map": "healing_pools",
        "hazard_damage": -9,
        "ruleset": "wrapped",
    },
}
SAID_IN = {
    "gomoku": [
        "exactly 5",
        "A longer one does nothing",
        "3 minutes for the whole match, and gains 2 seconds",
    ],
    "renju": ["Gomoku: renju", "two open threes", "90 seconds", "more than 30 seconds"],
    "glisser": [
        "slides on until",
        "A block moves one cell",
        "After 200 turns",
        "within 30 seconds",
    ],
    "four": ["A, C, D, B", "After 50 turns", "Only accounts", "--token-file token.txt -- python3"],
    "sirpent": ["six directions", "radius of 25", "After 1,000 rounds", "seats 2 to 10"],
    "snakewithus": ["20 by 20", "within 1 second.", "press NEW GAME"],
    "battlesnake": ["within 500 ms", "chance of 15%", "gamed starter battlesnake"],
    "pools": ["wrapped, healing pools", "comes in at the opposite one", "gives 9 health"],
    "quidditch": ["catches the snitch", "There is no weather", "no bot to write"],
}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    arenas = {name: keys | {"listen": 0} for name, keys in ARENAS.items()}
    config = {"web": {"listen": 0}, "console": {"listen": 0}, "arenas": arenas}
    daemon = Daemon(tmp_path_factory.mktemp("rules"), config).start()
    yield daemon
    daemon.stop()


def test_each_arenas_page_has_its_rules_and_its_settings_in_words(daemon, visit):
    page = visit(daemon.address("web"), "/tournaments")
    for arena in ARENAS:
        page.goto(f"/arena/{arena}")
        text = page.locator(".rules").inner_text().lower()
        assert [words for words in SAID_IN[arena] if words.lower() not in text] == []
        assert not any(word in text for word in ("undefined", "null", "false", "nan"))


def test_the_rules_are_beside_the_board_and_on_a_tournaments_page(daemon, visit):
    Pair(daemon, arena="renju").finish()
    page = visit(daemon.address("web"), f"/match/{latest_match(daemon, 'renju')['id']}", **PHONE)
    expect(page.get_by_text("Some moves are forbidden to black.")).to_be_visible()
    page.goto("/matches")
    expect(page.locator("tbody .cramped")).to_contain_text("renju gomoku", use_inner_text=True)
    play_cup(daemon, "ab")
    page.goto("/tournament/cup")
    page.get_by_text("Rules, settings and how to enter").click()
    expect(page.get_by_text("The board is 7 by 7.")).to_be_visible()
    expect(page.get_by_text("The organiser enters this tournament's bots.")).to_be_visible()


def test_a_game_that_says_nothing_of_itself_still_has_its_clock_told(daemon, visit):
    page = visit(daemon.address("web"), "/tournaments")
    text = page.evaluate(
        """async () => {
          const { rulesCard } = await import("/static/rules.js");
          return (await rulesCard("nim", { move_time: 2 }, { open: true })).textContent;
        }"""
    )
    assert "Each move must come within 2 seconds." in text and "gamed try nim bot.py" in text


def test_an_exhibition_names_its_players_so_that_they_can_be_told_apart(daemon, visit):
    def open_exhibition(arena):
        match = daemon.get(f"/api/arenas/{arena}/showing")["id"]
        return visit(daemon.address("web"), f"/match/{match}")

    snakes = open_exhibition("sirpent").locator(".seats b")
    expect(snakes).to_have_count(4)
    assert sorted(snakes.all_inner_texts()) == ["house", "house-2", "house-3", "house-4"]
    quidditch = open_exhibition("quidditch")
    expect(quidditch.locator(".team bdi")).to_have_count(2)
    teams = quidditch.locator(".team bdi").all_inner_texts()
    expect(quidditch.locator("h1")).to_have_text(" v ".join(teams))
