"""Choosing a move on Gomoku's board, with a finger or a mouse."""

import pytest
from playwright.sync_api import expect

from tests.support.games import gomoku_config
from tests.support.pages import PHONE

OFFER_A_MOVE = """async () => {
  const board = (await import("/games/gomoku/board.js")).board({ settings: { size: 15 } });
  const view = { stones: [[0, 0], [1, 0]], row: [], mover: 0, forbidden: [[3, 4]] };
  document.querySelector("main").replaceChildren(board.element);
  board.draw(view, undefined, 1);
  window.moves = [];
  board.offer(view, (move) => moves.push(move));
}"""
PLACE_OF = """(board, [x, y]) => {
  const place = new DOMPoint(x, y).matrixTransform(board.getScreenCTM());
  return [place.x, place.y];
}"""


@pytest.fixture
def board(serve, visit):
    def open_board(**options):
        page = visit(serve(gomoku_config()).address("web"), "/tournaments", **options)
        expect(page.locator(".empty")).to_be_visible()
        page.evaluate(OFFER_A_MOVE)
        return page, lambda *point: page.locator("svg.gomoku").evaluate(PLACE_OF, point)

    return open_board


def test_a_first_tap_previews_a_stone_and_a_second_on_it_plays_it(board):
    page, place_of = board(**PHONE)
    for point in ((7, 7), (8, 7)):
        page.touchscreen.tap(*place_of(*point))
        expect(page.locator(".preview circle")).to_have_attribute("cx", str(point[0]))
    assert page.evaluate("moves") == []
    page.touchscreen.tap(*place_of(8, 7))
    expect(page.locator(".preview circle")).to_have_count(0)
    assert page.evaluate("moves") == [[8, 7]]


def test_one_click_plays_but_not_on_a_forbidden_point(board):
    page, place_of = board()
    expect(page.locator(".forbidden")).to_have_text(["3,4 is forbidden to black"])
    for point in ((3, 4), (0, 0), (5, 5)):
        page.mouse.click(*place_of(*point))
    assert page.evaluate("moves") == [[5, 5]]
