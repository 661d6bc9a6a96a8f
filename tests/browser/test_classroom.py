"""The lesson, links, presenting, and use without a mouse or a wide screen."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.harness import Server
from explorer.lessons.lesson import STOPS
from explorer.site import PAGES
from tests.shared import AWKWARD, TOO_LONG_FOR_A_LINK


def test_after_check_the_whole_lesson_runs_with_no_network(tab):
    checking = Server("check")
    assert checking.process.wait(300) == 0 and "Ready" in checking.output, checking.output

    tab.open().click("Lesson")
    for number, stop in enumerate(STOPS.values(), 1):
        assert tab.texts(".lesson h2") == [stop.title] and tab.texts("h1") == [
            PAGES[stop.page].title
        ]
        assert (
            tab.texts(".outcome") == []
            and not tab.page.locator(".verdict > span").first.is_visible()
        )
        tab.page.locator("button.choice").first.click()
        outcome = tab.settled().texts(".outcome")
        assert len(tab.texts(".choice.right")) == 1 and tab.message == ""
        assert tab.page.locator(".verdict > span").first.is_visible()
        assert bool(tab.texts(".choice.wrong")) == bool(tab.texts(".reason"))
        if number == 11:
            assert tab.reload().texts(".outcome") == outcome
        tab.page.locator(".lesson footer button").last.click()
        tab.settled()
    assert tab.texts(".lesson") == []
    assert "stop 20 of 20" in tab.click("Lesson").texts(".lesson header")[0]


def test_a_link_restores_the_view_in_another_browser(tab, new_tab, server):
    text = AWKWARD["address characters"] + AWKWARD["whitespace"]
    tab.open("decoding", temperature=0.9).type(text).type(7, "seed").type(40, "top_k").click(
        "Step"
    ).click("Step")
    tab.type("Paris", "word").click("Force it").click("Step").click("Share")
    assert tab.page.locator(".share img").is_visible()
    link = tab.page.input_value("#link")
    assert tab.click("Copy link").texts("[data-copy]") == ["Copied"]

    other = new_tab(server)
    other.page.goto(link)
    for selector in ".log", "#so-far", "#candidates .writing", ".verdict":
        assert other.settled().texts(selector) == tab.texts(selector)
    assert other.page.input_value("textarea") == text and "forced" in other.texts(".log")[0]
    assert new_tab(server).open("decoding").texts(".log") == []  # nobody else sees that work


def test_a_view_too_long_for_a_link_says_so_and_outlives_a_reload(tab):
    verdict = tab.open("mask").type(TOO_LONG_FOR_A_LINK).pick(0.5, 0.1).verdict
    assert "too long to fit in a link" in tab.click("Share").texts(".share")[0]
    assert tab.reload().verdict == verdict and tab.message == ""
    assert tab.page.input_value("textarea") == TOO_LONG_FOR_A_LINK


def test_presenting_with_a_clicker(tab):
    def type_size():
        return tab.page.evaluate(
            "parseFloat(getComputedStyle(document.querySelector('.ytick')).fontSize)"
        )

    usual = tab.open("mask", row=4) and type_size()
    tab.click("Present")
    assert type_size() > 1.2 * usual and not tab.page.locator("nav").is_visible()
    answer = tab.page.locator(".verdict > span")
    assert not answer.is_visible()
    assert tab.press("PageDown") and answer.is_visible()
    assert tab.press("PageDown").texts("h1") == ["Step-by-step decoding"]
    assert "␣heavy" in tab.press("PageUp").verdict
    assert "␣lifted" in tab.press("r").verdict
    assert tab.press("Escape").page.locator("nav").is_visible()

    tab.open("mask", lesson="leak", present=1).press("PageDown")
    assert "0 of 5 moved in GPT" in tab.texts(".outcome")[0]
    assert tab.press("PageDown").texts(".lesson h2") == [STOPS["lift"].title]


def test_the_keyboard_alone(tab):
    def tab_to(selector):
        for _ in range(60):
            tab.page.keyboard.press("Tab")
            if tab.page.evaluate("(s) => document.activeElement.matches(s)", selector):
                return tab
        pytest.fail(f"Tab never reaches {selector}")

    tab.open()
    tab_to("nav [data-page=mask]").press("Enter")
    assert "␣the may read 4" in tab_to("[data-pick]").press("ArrowDown").verdict
    tab_to(".heads .stage").press("ArrowDown", "ArrowRight")
    assert "GPT-2 small: layer 1, head 1" in tab.texts("h2")
    tab_to(".tabs button:nth-child(2)").press("Enter")
    assert "for ␣heavy" in tab_to(".strip").press("ArrowLeft").verdict


VIEWS = [
    ("", {}),
    ("mask", {"stage": "weights", "panel": "break", "share": 1}),
    ("decoding", {"steps": "262.f6342", "panel": "branches", "word": "x"}),
    ("parallel", {"panel": "shift"}),
    ("inside", {"panel": "lens"}),
    ("bert-vs-gpt", {"panel": "blank"}),
    ("kv-cache", {"panel": "fill"}),
    ("train", {"lesson": "twins"}),
]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {
            "color_scheme": "dark",
            "reduced_motion": "reduce",
            "viewport": {"width": 390, "height": 800},
        },
    ],
    ids=["laptop", "dark phone"],
)
def test_everyone_can_use_it(new_tab, server, options):
    tab = new_tab(server, **options)
    for path, settings in VIEWS:
        found = Axe().run(tab.open(path, **settings).page, context=".view").response["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"][:200])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        assert serious == [], path
        assert tab.page.evaluate(
            "(m => m.scrollWidth <= m.clientWidth)(document.querySelector('main'))"
        ), path
        assert tab.page.evaluate("document.documentElement.dataset.scheme") == options.get(
            "color_scheme", "light"
        )


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1920, 1080)])
def test_the_main_picture_and_its_sentence_fit_the_screen(new_tab, server, width, height):
    tab = new_tab(server, viewport={"width": width, "height": height})
    for path in PAGES:
        box = tab.open(path).page.locator(".verdict").first.bounding_box()
        assert box["y"] + box["height"] <= height, path
    type_size = tab.page.evaluate("parseFloat(getComputedStyle(document.documentElement).fontSize)")
    assert (type_size > 19) == (width == 1920)
