"""Every tab fits its screen, and passes the accessibility check."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from explorer.site import PAGES
from tests.pages.views import tabs_of

pytestmark = pytest.mark.slow

SCREENS = {
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "dark phone": {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"},
}
OVERHANG = 4  # pixels by which a line of type may reach past its box
OVERFLOW = """() => {
  const [main, links] = ["main", "nav .links"].map((name) => document.querySelector(name));
  const picture = document.querySelector(".picture") ?? main;
  return {
    across: main.scrollWidth - main.clientWidth,
    navigation: links.scrollWidth - links.clientWidth,
    down: Math.max(...[main, picture].map((box) => box.scrollHeight - box.clientHeight)),
  };
}"""

SERIOUS_VIOLATIONS = """async () => {
  const { violations } = await axe.run(".view", { resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => [id, nodes[0].html.slice(0, 200)]);
}"""


def each_tab(tab, path):
    tab.open(path).page.evaluate(AXE_SCRIPT)
    yield "as it opens"
    for number, view in enumerate(tabs_of(path)):
        if number:
            tab.page.locator(".tabs > button").nth(number).click()
            tab.settled()
            yield view["panel"]


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("path", PAGES)
def test_each_tab_fits_and_everyone_can_use_it(new_tab, server, path, screen):
    tab = new_tab(server, reduced_motion="reduce", **SCREENS[screen])
    for name in each_tab(tab, path):
        overflow = tab.page.evaluate(OVERFLOW)
        assert overflow["across"] <= 0 and overflow["navigation"] <= 0, name
        assert screen != "laptop" or overflow["down"] <= OVERHANG or name == "file", (
            name,
            overflow,
        )
        assert tab.page.evaluate(SERIOUS_VIOLATIONS) == [], name
    scheme = tab.page.evaluate("document.documentElement.dataset.scheme")
    assert scheme == SCREENS[screen].get("color_scheme", "light")


def test_a_large_screen_gets_large_type(new_tab, server):
    tab = new_tab(server, viewport={"width": 1920, "height": 1080}).open()
    assert tab.page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)") > 19
    assert tab.page.evaluate(OVERFLOW)["down"] <= OVERHANG
