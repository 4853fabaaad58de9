"""A link shows what its sender saw, and a wrong one says what is wrong."""

from playwright.sync_api import expect

from tests.support.daemon import eventually
from tests.support.games import Pair, gomoku_config
from tests.support.pages import (
    card,
    expect_turn,
    forgive_failed_requests,
    lone_snake,
    move_sideways_until_dead,
)


def test_an_exhibition_that_was_opened_outlasts_a_restart(serve, visit, reserved_port):
    arenas = {game: {"listen": 0, "exhibition": True} for game in ("gomoku", "quidditch")}
    daemon = serve({"web": {"listen": reserved_port}, "arenas": arenas})
    opened, unopened = (daemon.get(f"/api/arenas/{game}/showing")["id"] for game in arenas)
    page = visit(daemon.address("web"), f"/match/{opened}")
    expect(page.locator(".stone").nth(1)).to_be_attached()
    page.goto("about:blank")
    daemon.process.terminate()
    eventually(lambda: daemon.process.poll() is not None)
    daemon.start()
    page.goto(f"/match/{opened}?turn=2")
    expect(page.locator(".stone")).to_have_count(2)
    assert daemon.http("GET", f"/api/matches/{unopened}")[0] == 404
    assert daemon.get("/api/matches")["matches"] == []


def test_a_link_to_a_fatal_move_draws_the_snake_that_died(serve, visit):
    daemon = serve(
        {
            "web": {"listen": 0},
            "arenas": {
                "battlesnake": {"listen": 0, "min_players": 1, "start_delay": 0, "move_time": "20s"}
            },
        }
    )
    snake, match = lone_snake(daemon)
    move_sideways_until_dead(snake)
    turns = daemon.get(f"/api/matches/{match}")["turns"]
    page = visit(daemon.address("web"), f"/match/{match}?turn={turns}")
    expect_turn(page, turns)
    expect(page.locator(".snakes circle")).to_be_visible()


def test_odd_addresses_and_names_lead_to_pages_in_words(serve, visit):
    daemon = serve(gomoku_config())
    Pair(daemon, ("..", "Émile")).finish()
    page = visit(daemon.address("web"), "/matches")
    page.get_by_role("link", name="..", exact=True).click()
    expect(page.locator("h1")).to_have_text("..")
    expect(card(page, "Latest matches").locator("tbody tr")).to_have_count(1)

    page.goto("/matches")
    page.get_by_label("Player").fill("éMILE ")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_label("Against")).to_be_visible()
    page.reload()
    expect(page.locator(".outcome")).to_contain_text("Émile")

    for path, words in {
        "/nope": "There is no such page.",
        "/match/": "There is no such page.",
        "/dom": "There is no such page.",
        "/match/nope": "There is no such match.",
        "/player/gomoku/nobody": "Nobody of that name has played in gomoku.",
        "/arena/gomoku?offset=100": "The ladder doesn't go down this far.",
    }.items():
        page.goto(path)
        expect(page.get_by_text(words)).to_be_visible()
    forgive_failed_requests(page)
