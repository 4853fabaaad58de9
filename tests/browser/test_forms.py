"""Quidditch's form and the lobby's, when they are filled in as people really do."""

import pytest
from playwright.sync_api import expect

from tests.support.daemon import ROOT, Daemon
from tests.support.hackathon import TeamServer
from tests.support.pages import forgive_failed_requests

OWLS = """// Go on the Owls :-[

{Name: 'Owls :-[', Chaser: [{base: 1}], Beater: [{base: 0}],
 Keeper: {base: 1}, Seeker: {base: 2}}"""


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    arenas = {"quidditch": {"listen": 0, "weather": True}, "battlesnake": {"listen": 0}}
    config = {"web": {"listen": 0}, "console": {"listen": 0}, "arenas": arenas}
    config["webhooks"] = {"allow": ["127.0.0.0/8"]}
    daemon = Daemon(tmp_path_factory.mktemp("forms"), config).start()
    yield daemon
    daemon.stop()


def test_an_error_in_a_team_names_its_box_and_its_own_line(daemon, visit):
    page = visit(daemon.address("web"), "/play/quidditch")
    guest, error = page.locator("textarea").last, page.locator(".error")
    for text, message in {
        OWLS.replace("}],\n", "}]\n"): "Guest team: line 4: expected a comma",
        OWLS + "\n/* never closed": "Guest team: line 5: ",
        OWLS.replace("base: 2", "base: 9"): "Guest team, Seeker.base: should be from -2 to 3",
        f"[{OWLS}, {{Name: 'Bats'}}]": "Guest team, the second of the two, Chaser: ",
        "": "Guest team: there is nothing here",
    }.items():
        guest.fill(text)
        expect(error).to_be_hidden()
        page.get_by_role("button", name="Run a match").click()
        expect(error).to_contain_text(message)


def test_the_form_follows_the_arena_takes_a_file_of_two_and_is_there_after_back(daemon, visit):
    page = visit(daemon.address("web"), "/play/quidditch")
    page.locator("textarea").first.fill(OWLS)
    page.get_by_label("Runs").fill("50")
    page.get_by_label("Runs").press("Enter")
    expect(page.get_by_text("Forecast of 50 matches")).to_be_visible()
    expect(page.get_by_role("cell", name="Owls :-[")).to_be_visible()
    assert daemon.get("/api/matches?arena=quidditch")["matches"] == []

    derby = (ROOT / "etc/teams/derby.json").read_text()
    page.locator("textarea").last.fill(derby)
    expect(page.get_by_text("This has both teams.")).to_be_visible()
    page.get_by_role("button", name="Run a match").click()
    expect(page.locator(".score bdi")).to_have_text(["Uptown Comets", "Downtown Moles"])
    (match,) = daemon.get("/api/matches?arena=quidditch")["matches"]
    assert daemon.get(f"/api/matches/{match['id']}")["settings"]["weather"]
    page.go_back()
    expect(page.locator("textarea").first).to_have_value(OWLS)
    expect(page.locator("textarea").last).to_have_value(derby)


def test_a_lobby_seats_a_bot_twice_removes_one_and_forgets_a_token_and_an_old_error(daemon, visit):
    token, server = daemon.console().ask("account add ann").split()[-1], TeamServer(gives_up_at=3)
    page = visit(daemon.address("web"), "/arena/battlesnake")
    page.get_by_role("button", name="NEW GAME").click()
    players, errors = page.locator("ol li b"), page.locator(".error:visible")

    def add(token=""):
        page.get_by_label("URL").fill(server.url)
        if token:
            page.get_by_label("Token, for an account").fill(token)
        page.get_by_role("button", name="Add bot").click()

    add("gamed_wrong")
    expect(errors).to_have_text("The token: it belongs to no account.")
    add(token)
    expect(players).to_have_text(["ann"])
    add()
    expect(players).to_have_text(["ann", "guest snake"])
    add(token)
    expect(errors).to_have_text(
        "ann has a seat already, and an account can have only one.", ignore_case=True
    )
    page.get_by_role("button", name="Remove ann").click()
    expect(players).to_have_text(["guest snake"])
    expect(errors).to_have_count(0)
    forgive_failed_requests(page)
    server.go_down()
