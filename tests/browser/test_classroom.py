"""Links, presenting, and use without a mouse."""

import pytest

from tests.shared import AWKWARD, TOO_LONG_FOR_A_LINK

pytestmark = pytest.mark.slow


def test_a_link_restores_the_view_in_another_browser(tab, new_tab, server):
    text = AWKWARD["address characters"] + AWKWARD["whitespace"]
    tab.open("decoding", temperature=0.9).type(text).page.click(".rare summary")
    tab.type(7, "seed").type(40, "top_k").click("Next token").click("Next token")
    tab.type("Paris", "word").click("Force it").click("Next token").click("Share")
    assert tab.page.locator(".share img").is_visible()
    link = tab.page.input_value("#link")
    assert tab.click("Copy link").texts("[data-copy]") == ["Copied"]

    other = new_tab(server)
    other.page.goto(link)
    for selector in ".mirror", "#dice .writing", ".roll", ".verdict":
        assert other.settled().texts(selector) == tab.texts(selector)
    assert other.page.input_value("textarea") == text and other.texts(".mirror .forced")
    assert new_tab(server).open("decoding").texts(".mirror .forced") == []  # nobody else sees it


def test_a_view_too_long_for_a_link_says_so_and_outlives_a_reload(tab):
    verdict = tab.open("mask").type(TOO_LONG_FOR_A_LINK).pick(0.5, 0.1).verdict
    assert "too long to fit in a link" in tab.click("Share").texts(".share")[0]
    assert tab.reload().verdict == verdict and tab.message == ""
    assert tab.page.input_value("textarea") == TOO_LONG_FOR_A_LINK


def test_presenting_with_a_clicker(tab):
    def type_size():
        script = "parseFloat(getComputedStyle(document.querySelector('.ytick')).fontSize)"
        return tab.page.evaluate(script)

    usual = tab.open("mask", row=4) and type_size()
    tab.click("Present")
    assert type_size() > 1.2 * usual and not tab.page.locator("nav").is_visible()
    answer = tab.page.locator(".verdict > span")
    assert not answer.is_visible()
    assert tab.press("PageDown") and answer.is_visible()
    assert tab.press("PageDown").texts("h1") == ["Step-by-step decoding"]
    assert "heavy may read" in tab.press("PageUp").verdict
    assert "lifted may read" in tab.press("r").verdict
    tab.page.click(".verdict")
    assert tab.settled() and answer.is_visible()
    assert tab.press("Escape").page.locator("nav").is_visible()


def test_the_keyboard_alone(tab):
    def tab_to(selector):
        for _ in range(80):
            tab.page.keyboard.press("Tab")
            if tab.page.evaluate("(s) => document.activeElement.matches(s)", selector):
                return tab
        pytest.fail(f"Tab never reaches {selector}")

    tab.open()
    tab_to(".examples summary").press("Enter", "Tab", "Tab", "Enter")
    assert "Eiffel" in tab.page.input_value("textarea")
    assert tab_to("#step").press("Space").texts(".words button")[-1] == "Paris"
    tab_to("nav [data-page=mask]").press("Enter")
    assert "the may read 4" in tab_to("[data-pick]").press("ArrowDown").verdict
    tab_to(".heads .stage").press("ArrowDown", "ArrowRight")
    assert "GPT-2 small: layer 1, head 1" in tab.texts("h2")
    tab_to(".tabs button:nth-child(3)").press("Enter")
    assert tab_to(".strip").press("ArrowLeft").texts(".strip .selected") == ["␣heavy"]
