"""Every kind of page, checked by axe-core in light and in dark, and measured on a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.daemon import ROOT, needs
from tests.support.games import gomoku_config
from tests.support.pages import PHONE, fits_the_width, forgive_failed_requests
from tests.support.showcase import showcase

AXE = ROOT / ".venv/axe/node_modules/axe-core/axe.min.js"
NAMES = ["W" * 64, "The Society of Enthusiasts for Extraordinarily Long Names", "c", "d", "e"]
pytestmark = pytest.mark.skipif(not AXE.exists(), reason="make test-slow installs axe-core")
LAPTOP = {"width": 1280, "height": 800}

GRAVE_VIOLATIONS = """async () => {
  const { violations } = await axe.run(document, { resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""


def problems_of(page):
    """Look at a page with all its details open, in light on a laptop and in dark on a phone."""
    expect(page.locator("h1")).to_be_visible()
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    page.evaluate(AXE.read_text())
    problems = []
    for scheme, size in (("light", LAPTOP), ("dark", PHONE["viewport"])):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        problems += page.evaluate(GRAVE_VIOLATIONS)
        if not fits_the_width(page):
            problems.append(f"it is wider than {size['width']}")
    return problems


@needs("bwrap")
@pytest.mark.timeout(300)
def test_no_page_has_a_serious_violation_or_is_wider_than_a_phone(serve, visit, tmp_path):
    daemon, token, paths = showcase(serve, tmp_path, NAMES)
    page = visit(daemon.address("web"), paths["submit"], reduced_motion="reduce")
    problems = {"signing up": problems_of(page)}
    page.get_by_label("Your token").fill(token)
    page.get_by_role("button", name="Log in").click()
    expect(page.locator(".submission")).to_have_count(2)
    # These parts of pages are drawn later than their headings.
    last_parts = {
        "own log": ".log",
        "loss": ".chart",
        "home": "[data-arena=quidditch] .rolls",
        "matches": "tbody",
        "tournaments": "tbody",
    }
    for name, path in paths.items():
        page.goto(path)
        expect(page.locator(last_parts.get(name, "h1")).first).to_be_visible()
        problems[name] = problems_of(page)
    forgive_failed_requests(page)
    lines = [f"{name}: {problem}" for name, found in problems.items() for problem in found]
    assert not lines, "\n".join(lines)


def test_nor_has_the_play_page_at_any_step_of_a_match(serve, visit):
    page = visit(serve(gomoku_config()).address("web"), "/play/gomoku", reduced_motion="reduce")
    page.get_by_label("Your name").fill(NAMES[1])
    problems = problems_of(page)
    for button in ("Play the house", "Resign", "Yes, resign"):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("svg.gomoku")).to_be_visible()
        problems += problems_of(page)
    assert not problems, "\n".join(problems)
