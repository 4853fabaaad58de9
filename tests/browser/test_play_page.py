import os
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.courses import Course
from tests.support.cutting import CuttingProxy
from tests.support.daemon import BIN, PATIENCE, ROOT, eventually, needs
from tests.support.games import gomoku_config


def test_a_person_plays_in_an_arena_of_either_protocol(serve, browser):
    short = {"listen": 0, "game": "gomoku", "start_delay": 0, "draw_after": 4}
    arenas = {
        "own": short,
        "pbrain": short | {"protocol": "pbrain"},
        "own-opened": short | {"opening": "0,0 14,14 0,1", "draw_after": 7},
        "opened": short | {"protocol": "pbrain", "opening": "0,0 14,14", "draw_after": 6},
    }
    daemon = serve({"web": {"listen": 0}, "arenas": arenas})
    page = browser.new_page()
    for arena in arenas:
        page.goto(f"http://{daemon.address('web')}/play/{arena}")
        page.get_by_role("button", name="Play the house").click()
        for x in 14, 0:  # Corners that the house has no use for yet.
            expect(page.locator(".notice")).to_contain_text("Your move", timeout=PATIENCE * 1000)
            page.locator("svg.gomoku").dispatch_event("click", point(page, x, 14 - x))
            stone = page.locator(f"circle.stone[cx='{x}'][cy='{14 - x}']")
            expect(stone).to_be_attached(timeout=PATIENCE * 1000)
        (match,) = finished(daemon, arena)
        results = {player["kind"]: player["reason"] for player in match["players"]}
        assert results == {"guest": "draw", "house": "draw"}


def point(page, x, y):
    return page.locator("svg.gomoku").evaluate(
        """(board, [x, y]) => {
            const at = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
            return {clientX: at.x, clientY: at.y};
        }""",
        [x, y],
    )


def finished(daemon, arena):
    return eventually(lambda: daemon.get(f"/api/matches?status=finished&arena={arena}")["matches"])


def place(page, x, y):
    expect(page.get_by_role("status")).to_have_text("Your move.")
    page.locator("svg.gomoku").dispatch_event("click", point(page, x, y))


def sit_down(daemon, visit, address=None, name="ann", **options):
    """A person as black in a rated match, and the scripted client that they face."""
    page = visit(address or daemon.address("web"), "/play/gomoku", **options)
    while True:
        rival = daemon.connect("gomoku")
        rival.send("OK rival")
        eventually(lambda: daemon.get("/api/arenas")["arenas"][0]["queue"])
        page.get_by_label("Your name").fill(name)
        page.get_by_role("button", name="Join the queue").click()
        if rival.until("NEW").endswith("WHITE"):
            rival.send("OK")
            return page, rival
        rival.send("/quit")  # First moves are shared out, so the person gets the next.
        page.get_by_role("button", name="Play again").click()


def answer(rival, x):
    assert rival.line() == f"MOVE {x} 0"
    rival.send("OK")
    rival.until("TURN")
    rival.send(f"OK {x} 1")


def test_a_person_keeps_their_seat_through_a_reload_another_page_and_a_cut(serve, visit):
    daemon = serve(gomoku_config())
    with CuttingProxy(daemon.port("web")) as proxy:
        page, rival = sit_down(daemon, visit, proxy.address, "Zoë 🦊")
        expect(page.locator(".you")).to_contain_text("You are black, and play as Zoë 🦊.")
        place(page, 0, 0)
        page.reload()
        expect(page.get_by_role("status")).to_have_text("Waiting…")
        answer(rival, 0)
        place(page, 1, 0)

        page.get_by_role("link", name="This match's own page").click()
        answer(rival, 1)
        page.get_by_role("link", name="Back to your seat").click()
        place(page, 2, 0)
        page.get_by_role("link", name="Matches").click()
        page.go_back()
        answer(rival, 2)

        expect(page.get_by_role("status")).to_have_text("Your move.")
        proxy.is_silent = True  # The move goes into a network that is dead, and doesn't say so.
        place(page, 3, 0)
        expect(page.get_by_role("status")).to_contain_text("Your seat is kept, but the clock is")
        proxy.is_silent = False
        proxy.cut_all()
        answer(rival, 3)
        place(page, 4, 0)
        expect(page.get_by_role("status")).to_have_text("You won.")
        assert page.get_by_label("Your name").count() == 0
        assert page.locator("svg.gomoku").bounding_box()["y"] < 300
        page.goto("about:blank")
    page.errors.clear()
    match = daemon.get(f"/api/matches/{finished(daemon, 'gomoku')[0]['id']}")
    assert match["rated"] and [move["move"] for move in match["moves"][::2]] == [
        f"{x},0" for x in range(5)
    ]


def test_resigning_needs_confirming_and_is_called_that(serve, visit):
    daemon = serve(gomoku_config())
    page, _ = sit_down(daemon, visit, name="rival")
    expect(page.locator(".you")).to_contain_text("as rival_, since the name rival isn't free.")
    for label in ("Resign", "Play on", "Resign"):
        page.get_by_role("button", name=label, exact=True).click()
    assert daemon.get("/api/matches?status=live")["matches"]
    page.get_by_role("button", name="Yes, resign").click()
    expect(page.locator(".verdict")).to_contain_text(["the opponent resigned", "it resigned"])
    page.get_by_role("link", name="Matches").click()
    assert page.locator(".reminder").count() == 0


def test_it_says_why_there_is_no_match(serve, visit, reserved_port):
    daemon = serve(gomoku_config() | {"web": {"listen": reserved_port}})
    token = daemon.console().ask("account add Alice").split()[-1]
    daemon.console().ask("pause gomoku")
    page = visit(daemon.address("web"), "/play/gomoku")
    status = page.get_by_role("status")
    page.get_by_label("Your token").fill(token)
    page.get_by_role("button", name="Join the queue").click()
    expect(status).to_contain_text("This arena is paused")
    eventually(lambda: daemon.get("/api/arenas")["arenas"][0]["queue"] == ["Alice"])
    assert token not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    page.get_by_role("button", name="Leave").click()
    expect(status).to_have_text("You have left the queue.")
    eventually(lambda: not daemon.get("/api/arenas")["arenas"][0]["queue"])
    page.get_by_role("button", name="Join the queue").click()
    eventually(lambda: daemon.get("/api/arenas")["arenas"][0]["queue"] == ["Alice"])
    daemon.stop()
    daemon.start()
    expect(status).to_contain_text("the daemon was restarted")
    page.errors.clear()


@needs("bwrap")
@pytest.mark.parametrize("name", ["ann", "$(touch x) 'ann'"])
def test_a_ladders_move_is_rerun_under_pdb_by_the_command_on_its_page(serve, visit, tmp_path, name):
    course = Course(serve, tmp_path)
    source = (ROOT / "gamed/games/gomoku/starter.py").read_text()
    for author in (name, "bob"):
        course.sign_up(author).submit(source)
    match = eventually(
        lambda: [one for one in finished(course.daemon, "course") if one["purpose"] == "ladder"]
    )[0]
    seat = [player["name"] for player in match["players"]].index(name)
    page = visit(course.daemon.address("web"), f"/match/{match['id']}?turn=3")
    page.get_by_role("button", name="Step forward").click()
    page.get_by_label("Whose bot").select_option(label=name)
    offered = page.locator("code", has_text="gamed rerun")
    expect(offered).to_have_text(re.compile(f"--turn 4 --seat (ann|seat:{seat}) --"))

    line = "    board = {(x, y)"
    (tmp_path / "bot.py").write_text(source.replace(line, f"    breakpoint()\n{line}"))
    screen, terminal = os.openpty()
    variables = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with open(screen, "r+b", 0) as shown, open(terminal, "wb"):
        shown.write(b"p 'stones', len(mine | theirs)\ncontinue\n")
        command = offered.inner_text()
        subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=variables,
            timeout=PATIENCE,
            check=True,
            **streams,
        )
        text = shown.read(10_000).decode()
    assert f"(Pdb) ('stones', {4 - seat})" in text and "(the same)" in text
