"""Helpers for the tests that open pages in a browser."""

import json

from playwright.sync_api import expect

from tests.support.daemon import eventually
from tests.support.tournaments import write_cup

PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "has_touch": True}
ALL_DRAWN = {"game": "glisser", "settings": {"max_turns": 1}}
"""Keys for a tournament in which no match is long enough to be won."""


def update_now(page):
    """Have a page ask for news without waiting, as it does when the network comes back."""
    page.evaluate("dispatchEvent(new Event('online'))")


def updated_until(page, locator, count=1):
    """Keep a page asking for news until it has this many of something."""

    def has_them():
        update_now(page)
        page.wait_for_timeout(50)
        return locator.count() == count

    eventually(has_them, f"{count} of {locator}")


def expect_turn(page, turn):
    expect(page.locator(".board")).to_have_attribute("data-turn", str(turn))


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def forgive_failed_requests(page):
    """The browser logs each request that fails, even if the page expected it to."""
    logged_by_the_browser = ("Failed to load resource", "WebSocket connection")
    page.errors[:] = [error for error in page.errors if not error.startswith(logged_by_the_browser)]


def card(page, title):
    return page.locator(f"section[data-key='{title}']")


def latest_match(daemon, arena):
    return eventually(lambda: daemon.get(f"/api/matches?arena={arena}")["matches"])[0]


def play_cup(daemon, names, name="cup", **keys):
    """Have the daemon play a tournament of house bots to its end, and return its page."""
    path = write_cup(daemon.folder, names, name=name, **keys)
    daemon.console().ask(f"tournament start {path.rename(path.with_stem(name)).name}")
    daemon.logs(f"{name} has finished")
    return daemon.get(f"/api/tournaments/{name}")


def lone_snake(daemon, name="sid"):
    """Seat a line client in the arena `battlesnake`, and return it and its match's id."""
    client = daemon.connect("battlesnake")
    client.send({"apiversion": "1", "author": name})
    return client, json.loads(client.until('{"move"'))["move"]["game"]["id"]


def move_sideways_until_dead(snake):
    """No such move exists, so the snake goes on up until it hits the wall."""
    snake.send({"move": "sideways"})
    while not (line := snake.line()).startswith('{"end"'):
        if line.startswith('{"move"'):
            snake.send({"move": "sideways"})
