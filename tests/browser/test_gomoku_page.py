from playwright.sync_api import expect

from tests.support.daemon import PATIENCE, eventually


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
