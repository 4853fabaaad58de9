"""A page that is left open stays true, and doesn't disturb whoever is using it."""

import re

from playwright.sync_api import expect

from tests.support.clock import SkippingClock
from tests.support.games import Pair, gomoku_config
from tests.support.pages import (
    card,
    expect_turn,
    forgive_failed_requests,
    latest_match,
    play_cup,
    update_now,
    updated_until,
)

# This draws a list of rows, each of which has something of every kind that a user can be using.
DRAW_ROWS = """async () => {
  const { h, put, refresh } = await import("/static/dom.js");
  const list = h("");
  put(document.querySelector("main"), list);
  const row = (key, round) => h("li", { "data-key": key },
    h("b", `Row ${key}`),
    h("i", round),
    h("input"),
    h("input", { type: "checkbox" }),
    h("select", h("option", "x"), h("option", "y")),
    h("details", h("summary", "More"), "More text"),
    h("pre.output", "line\\n".repeat(99)),
    h("button", { onclick: () => (window.clicked = [key, round]) }, "Go"));
  window.draw = (keys, round) => {
    const notice = round % 2 > 0 && h("p", "A notice that comes and goes");
    refresh(list, notice, h("ul", keys.map((key) => row(key, round))));
  };
}"""


def test_refreshing_keeps_all_that_the_user_did_and_renews_the_handlers(serve, visit):
    page = visit(serve(gomoku_config()).address("web"), "/tournaments")
    expect(page.get_by_text("No tournament has been run here.")).to_be_visible()
    page.evaluate(DRAW_ROWS)
    page.evaluate("draw([...'abcd'], 0)")
    row = page.locator("[data-key=c]")
    row.locator("summary").click()
    row.get_by_role("checkbox").check()
    row.locator("select").select_option("y")
    row.locator("pre").evaluate("pre => (pre.scrollTop = 200)")
    row.get_by_role("textbox").press_sequentially("half")
    for round_, keys in enumerate(("zabcd", "cdbaz", "abzdc", "yc"), 1):
        page.evaluate(f"draw([...'{keys}'], {round_})")
        assert page.locator("li b").all_inner_texts() == [f"Row {key}" for key in keys]
        assert page.locator("li i").all_inner_texts() == [str(round_)] * len(keys)
    page.keyboard.type(" typed")
    expect(row.get_by_role("textbox")).to_have_value("half typed")
    expect(row.get_by_role("checkbox")).to_be_checked()
    expect(row.locator("select")).to_have_value("y")
    expect(row.get_by_text("More text")).to_be_visible()
    assert row.locator("pre").evaluate("pre => pre.scrollTop") == 200

    row.locator("b").click(click_count=2, position={"x": 5, "y": 5})
    page.evaluate("draw([...'cxy'], 5)")
    assert page.evaluate("getSelection().toString().trim()") == "Row"
    row.get_by_role("button").click()
    assert page.evaluate("clicked") == ["c", 5]
    page.evaluate("draw([...'xy'], 6)")
    expect(page.locator("[data-key=x] button")).to_be_focused()


def test_the_focus_stays_on_a_list_that_changes_and_on_a_filter(serve, visit):
    daemon = serve(gomoku_config())
    winner = Pair(daemon).finish().black.name  # The loser may drop out of the home page's leaders.
    live = Pair(daemon, ("cy", "di"))
    address = daemon.address("web")
    pages = [visit(address, path) for path in ("/matches", "/arena/gomoku", "/")]
    links = [page.get_by_role("link", name=winner, exact=True).first for page in pages]
    focused = [link.element_handle() for link in links]
    for link in links:
        link.focus()
    live.finish()
    Pair(daemon, ("eve", "flo"))
    for page, link in zip(pages, focused, strict=True):
        updated_until(page, page.locator("tbody, .lines").get_by_text("eve"))
        assert link.evaluate("link => link === document.activeElement && link.text") == winner

    matches = pages[0]
    matches.get_by_label("Status").press("ArrowDown")
    expect(matches.locator("tbody tr")).to_have_count(1)
    expect(matches.get_by_label("Status")).to_be_focused()
    expect(matches).to_have_url(re.compile(r"\?status=live$"))


def test_a_players_page_and_a_finished_tournament_stay_live(serve, visit):
    daemon = serve(gomoku_config())
    Pair(daemon).finish()
    play_cup(daemon, "ab")
    player = visit(daemon.address("web"), "/player/gomoku/ann")
    cup = visit(daemon.address("web"), "/tournament/cup")
    expect(card(player, "Latest matches").locator("tbody tr")).to_have_count(1)
    old_match = cup.locator(".cross a.score").first.get_attribute("href")
    Pair(daemon).finish()
    updated_until(player, card(player, "Latest matches").locator("tbody tr"), 2)
    daemon.console().ask("tournament start cup.yaml --redo a")
    updated_until(cup, cup.locator(f"[href='{old_match}']"), 0)
    daemon.stop()
    for page in (player, cup):
        update_now(page)
        expect(page.locator("#offline")).to_be_visible()
        page.goto("about:blank")
        forgive_failed_requests(page)


def test_a_lobby_and_a_match_that_were_open_through_a_crash_say_so(serve, visit, reserved_port):
    config = gomoku_config() | {"web": {"listen": reserved_port}}
    config["arenas"]["snakewithus"] = {"listen": 0}
    daemon = serve(config)
    pair = Pair(daemon)
    pair.exchange()
    pair.exchange()
    match = visit(daemon.address("web"), "/arena/snakewithus")
    match.route("**/frames?start=0", lambda route: route.fulfill(json=late_frames(route)))
    match.goto(f"/match/{latest_match(daemon, 'gomoku')['id']}")
    expect_turn(match, 4)
    lobby = visit(daemon.address("web"), "/arena/snakewithus")
    lobby.get_by_role("button", name="NEW GAME").click()
    lobby.get_by_role("button", name="Add a house bot").click()
    expect(lobby.locator("ol li")).to_have_count(1)
    daemon.process.kill()
    daemon.stop()
    daemon.start()

    updated_until(lobby, lobby.get_by_text("This lobby is closed"))
    expect(lobby.get_by_role("link", name="Back to snakewithus")).to_be_visible()
    expect(match.get_by_text("The daemon stopped before this match ended.")).to_be_visible()
    match.get_by_label("First turn").click()
    expect(match.locator(".controls output")).to_have_text("4 / 4")
    expect(match.get_by_label("Turn", exact=True)).to_have_value("4")
    for page in (lobby, match):
        forgive_failed_requests(page)


def late_frames(route):
    """Only the newest frames, as a page has them when it joins a long match."""
    return {"frames": route.fetch().json()["frames"][-2:]}


def test_a_page_that_is_opened_in_the_middle_of_a_move_has_the_true_clock(serve, visit):
    daemon = serve(gomoku_config(total_time="60m", move_time="50m"), clock=SkippingClock())
    pair = Pair(daemon)
    daemon.skip(23 * 60)
    page = visit(daemon.address("web"), f"/match/{latest_match(daemon, 'gomoku')['id']}")
    expect(page.locator(".clock")).to_have_text([re.compile(r"^3[67]:"), "60:00.0"])
    expect(page.locator(".mover .time")).to_have_text(re.compile(r"^1[56]\d\d s left"))
    pair.black.send("OK 7 7")
    expect(page.locator(".clock").last).to_have_text(re.compile(r"^59:"))
