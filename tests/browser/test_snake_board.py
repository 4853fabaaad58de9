"""The snakes' board, with hazards and edges that wrap."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.daemon import eventually

CORRIDOR = {"name": "corridor", "picture": "#3#\nS3.\n#3#"}


@pytest.mark.parametrize(("damage", "group"), [(100, ".hazards"), (-5, ".hazards.healing")])
def test_hazards_are_drawn_by_stack_and_a_body_breaks_at_an_edge(serve, visit, damage, group):
    keys = {"map": CORRIDOR, "ruleset": "wrapped", "hazard_damage": damage, "max_turns": 1}
    arena = {"listen": 0, "min_players": 1} | keys
    daemon = serve({"web": {"listen": 0}, "arenas": {"battlesnake": arena}})
    client = daemon.connect("battlesnake")
    client.send({"apiversion": "1"})
    match_id = json.loads(client.until('{"move"'))["move"]["game"]["id"]
    client.send({"move": "left"})
    eventually(lambda: daemon.get(f"/game/{match_id}")["game_over"])
    page = visit(daemon.address("web"), f"/match/{match_id}")
    expect(page.locator(f".snakes {group} .stack")).to_have_count(2)
    expect(page.locator(".snakes .wraps")).to_have_count(1)
    page.keyboard.press("End")
    over_the_edge = re.compile(r"^M2,1L2\.3,1M-0\.3,1L0,1")
    expect(page.locator(".snakes .body")).to_have_attribute("d", over_the_edge)
