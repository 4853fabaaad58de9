"""The pages, in a real browser."""

import re
import sys
from subprocess import PIPE

import pytest
from playwright.sync_api import expect

from gamed import games
from tests.support.bots import write_tournament
from tests.support.daemon import BIN, ROOT, Daemon, eventually
from tests.support.dumps import edit, from_dump
from tests.support.games import Pair, gomoku_config
from tests.support.pages import PHONE, card, expect_turn, fits_the_width
from tests.support.tournaments import write_cup

MARKUP = "<img src=x onerror=alert(1)>"
SHORT_MATCHES = {"sirpent": {"max_rounds": 60}, "glisser": {"max_turns": 2}, "gomoku": {}}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    arenas = {
        name: {"listen": 0, "exhibition": True, "start_delay": 0}
        | SHORT_MATCHES.get(name, {"max_turns": 60})
        for name in games.names()
    }
    arenas["snakewithus"]["move_time"] = "20s"
    config = gomoku_config() | {"arenas": arenas, "webhooks": {"allow": ["127.0.0.0/8"]}}
    daemon = Daemon(tmp_path_factory.mktemp("pages"), config).start()
    yield daemon
    daemon.stop()


def test_the_home_page_shows_the_house_playing_every_game_and_stores_none_of_it(daemon, page):
    before = daemon.get("/api/matches")
    home = page("/", **PHONE)
    for name in games.names():
        card = home.locator(f"[data-arena={name}]")
        expect(card.locator(".board")).to_have_attribute("data-turn", re.compile("^[1-9]"))
        expect(card.locator("code")).to_contain_text(str(daemon.port(name)))
    assert fits_the_width(home) and daemon.get("/api/matches") == before


@pytest.mark.parametrize("game", games.names())
def test_each_game_is_replayed_with_keys_and_a_slider_at_an_address_that_can_be_shared(
    daemon, page, game
):
    houses = [{"name": name, "house": True} for name in "ab"]
    write_tournament(
        daemon.folder, houses, name=f"{game}-cup", game=game, arena=game, format="knockout"
    )
    daemon.console().ask("tournament start cup.yaml")
    replay = page(f"/tournament/{game}-cup")
    expect(replay.locator(".pill").first).to_have_text("finished")
    replay.locator(".tie a.score").first.click()
    expect(replay.locator(".verdict")).to_have_count(2)
    turns = int(replay.get_by_label("Turn", exact=True).get_attribute("max"))
    replay.keyboard.press("End")
    expect_turn(replay, turns)
    replay.keyboard.press("ArrowLeft")
    expect_turn(replay, turns - 1)
    expect(replay).to_have_url(re.compile(rf"\?turn={turns - 1}$"))
    replay.reload()
    expect_turn(replay, turns - 1)
    replay.get_by_label("Turn", exact=True).fill("0")
    expect_turn(replay, 0)
    replay.get_by_label("Speed").select_option("8")
    replay.get_by_label("Play", exact=True).click()
    expect(replay.locator(".board")).to_have_attribute("data-turn", re.compile("^[1-9]"))


def test_a_live_match_and_its_result_are_shown_and_markup_in_a_name_stays_text(daemon, page):
    pair = Pair(daemon, (MARKUP, "b/c?d"))
    (match,) = daemon.get("/api/matches?status=live&arena=gomoku")["matches"]
    live = page(f"/match/{match['id']}")
    expect_turn(live, 0)
    pair.exchange()
    expect(live.locator(".stone")).to_have_count(2)
    pair.black.send(f"{MARKUP} oops")
    expect(live.locator(".verdict pre")).to_have_text(f"{MARKUP} oops")
    expect(live.locator(".chart .limit")).to_have_count(2)
    live.locator(".verdict b a").last.click()
    expect(live.locator("h1")).to_have_text(pair.black.name)
    expect(live.get_by_role("cell", name="protocol error", exact=True)).to_be_visible()
    live.set_viewport_size(PHONE["viewport"])
    for path in (
        "/arena/gomoku",
        "/matches?status=finished&arena=gomoku",
        "/projector?arena=gomoku",
    ):
        live.goto(path)
        expect(live.get_by_text(MARKUP).first).to_be_visible()
        assert fits_the_width(live) and not live.locator("main img").count()
    live.goto("/matches?player=nobody")
    expect(live.get_by_text("No match fits that.")).to_be_visible()


def test_a_person_plays_gomoku_by_touch_and_keys(page):
    play = page("/play/gomoku", **PHONE)
    play.get_by_role("button", name="Play the house").click()
    notice, board = play.get_by_role("status"), play.locator("svg.gomoku")
    for number in range(40):
        expect(notice).to_have_text(re.compile("Your move|You lost"))
        if notice.inner_text() == "You lost.":
            break
        stones = play.locator(".stone").count()
        if number:
            for key in ("ArrowRight", "ArrowRight"):
                board.press(key)
            while play.locator(".cursor").get_attribute("opacity") != "1":  # The point is taken.
                board.press("ArrowDown")
            board.press("Enter")
        else:
            board.tap(position={"x": 26, "y": 26})
            board.tap(position={"x": 26, "y": 26})
        expect(play.locator(".stone")).not_to_have_count(stones)
        play.wait_for_function(
            "n => document.querySelectorAll('.stone').length > n + 1", arg=stones
        )
    expect(play.locator(".gomoku .row")).to_have_count(1)


def test_two_people_play_glisser_through_the_queue(daemon, page):
    players = [page("/play/glisser") for _ in range(2)]
    for player, name in zip(players, ("ann", "bob"), strict=True):
        player.get_by_label("Your name").fill(name)
        player.get_by_role("button", name="Join the queue").click()
    (match,) = eventually(lambda: daemon.get("/api/matches?status=live&arena=glisser")["matches"])
    players = players if match["players"][0]["name"] == "ann" else players[::-1]
    for player in players * 2:
        player.locator(".movable").first.click()
        player.locator(".target").last.click()
    for player in players:
        expect(player.get_by_role("status")).to_have_text("It is a draw.")


def test_each_browser_keeps_a_name_of_its_own(page):
    one, other = page("/play/gomoku"), page("/play/gomoku")
    expect(one.get_by_text("names are unprotected")).to_be_visible()
    name = one.get_by_label("Your name").input_value()
    assert other.get_by_label("Your name").input_value() != name
    one.reload()
    expect(one.get_by_label("Your name")).to_have_value(name)


def test_guests_replaced_matches_and_versions_are_marked(serve, visit, tmp_path):
    folder = from_dump("v1-redo", tmp_path / "data")
    daemon = serve(gomoku_config())
    page = visit(daemon.address("web"), "/arena/gomoku")
    accounts, guests = (page.locator("table").nth(at) for at in range(2))
    expect(accounts.locator("td:nth-child(2)")).to_have_text(["ann", "bob", "cy"])
    expect(guests.locator("td:nth-child(2)")).to_have_text(["guest ann", "guest eve"])
    guests.get_by_role("link", name="ann").click()
    expect(page.get_by_text("may be those of several people")).to_be_visible()
    expect(page.locator(".outcome")).to_have_text(["guest ann beat guest eve"])
    page.goto("/player/cup/dave")
    expect(page.locator("[data-key='Latest matches']").get_by_text("replaced")).to_have_count(4)
    expect(page.locator(".guest")).to_have_count(0)
    edit(folder, "UPDATE seats SET version_hash = '0123456789abcdef' WHERE name = 'dave'")
    page.locator("tr a").first.click()
    expect(page.locator(".version")).to_have_text(["version 0123456789ab"])
    edit(folder, "UPDATE matches SET replaced = 1")  # The daemon has now cached the replay.
    page.reload()
    expect(page.get_by_text("A redo replaced this match")).to_be_visible()


def test_bots_are_added_to_a_lobby_and_its_match_is_started(page, spawn):
    starter = spawn(
        sys.executable, ROOT / "gamed/games/snakewithus/starter.py", 0, stdout=PIPE, text=True
    )
    bot_url = re.search(r"http://\S+", starter.stdout.readline())[0]
    lobby = page("/arena/snakewithus")
    lobby.get_by_role("button", name="NEW GAME").click()
    expect(lobby.get_by_role("button", name="Start")).to_be_disabled()
    expect(lobby.get_by_text("curl -XPUT")).to_contain_text(lobby.url.split("/")[-1])
    lobby.get_by_label("URL").fill(bot_url)
    lobby.get_by_role("button", name="Add bot").click()
    expect(lobby.locator("ol li b")).to_have_text("guest starter")
    lobby.get_by_role("button", name="Add a house bot").click()
    expect(lobby.locator("ol li")).to_have_count(2)
    lobby.get_by_role("button", name="Start", exact=True).click()
    expect(lobby.locator(".verdict")).to_have_count(2)


def test_the_quidditch_form_forecasts_checks_teams_and_runs_a_match(page):
    form = page("/play/quidditch")
    form.get_by_role("button", name="Forecast").click()
    expect(form.get_by_text("Forecast of 10,000 matches")).to_be_visible()
    home = form.locator("textarea").first
    home.fill(home.input_value().replace('"base": 2', '"base": 9'))
    form.get_by_role("button", name="Run a match").click()
    expect(form.locator(".error")).to_contain_text("Chaser[0].base")
    form.locator("input[type=file]").first.set_input_files(ROOT / "etc/teams/otters.json")
    expect(home).to_have_value(re.compile("River Otters"))
    form.get_by_role("button", name="Run a match").click()
    expect(form.locator(".quidditch .score")).to_contain_text("River Otters")


def test_a_page_says_that_the_daemon_is_lost_and_comes_back(serve, visit, reserved_port):
    daemon = serve(gomoku_config() | {"web": {"listen": reserved_port}})
    home = visit(daemon.address("web"), "/")
    expect(home.get_by_text("Nobody has played here yet.")).to_be_visible()
    daemon.stop()
    expect(home.locator("#offline")).to_be_visible()
    Pair(daemon.start()).finish()
    expect(home.locator("#offline")).to_be_hidden()
    expect(home.get_by_text("beat")).to_be_visible()
    home.errors = [error for error in home.errors if "net::ERR" not in error]


def test_the_projector_still_shows_a_tournament_that_ended_long_ago(serve, visit):
    daemon = serve(gomoku_config())
    write_tournament(daemon.folder, [{"name": name, "house": True} for name in ("x" * 60, "y")])
    daemon.console().ask("tournament start cup.yaml")
    daemon.logs("cup has finished")
    daemon.stop()
    edit(daemon.folder / "data", "UPDATE matches SET ended = ended - 3600")
    projector = visit(daemon.start().address("web"), "/projector?arena=cup")
    expect(projector.locator(".winner .places li")).to_have_count(2)
    assert fits_the_width(projector)


def test_walkovers_are_labelled_in_the_bracket_and_the_standings(daemon, page):
    console = daemon.console()
    for name in ("away1", "away2"):
        console.ask(f"account add {name}")
    write_cup(daemon.folder, ["a", "away1", "away2", "d"], format="knockout", arena="gomoku")
    console.ask("tournament start cup.yaml")
    cup = page("/tournament/cup")
    expect(cup.locator(".tie .pill")).to_have_text(["absent", "absent", "walkover", "absent"])
    expect(card(cup, "Standings").locator(".pill")).to_have_text(
        ["2 walkovers", "absent", "absent"]
    )


def test_the_gomoku_command_shows_its_match(visit, spawn):
    command = spawn(BIN / "gamed", "gomoku", "house", "house", 0, stdout=PIPE, text=True)
    address, path = re.search(r"http://(\S+?)(/\S+)", command.stdout.readline()).groups()
    expect(visit(address, path).locator(".verdict")).to_have_count(2)
    assert command.poll() is None
