"""What a lesson needs a browser for: saved progress, a clicker, and the handout."""

import json

import pytest

from explorer.lessons import catalog, reading
from explorer.lessons.handout import handout
from explorer.serve.check import rehearse_all
from tests.browser.conftest import Tab
from tests.lesson_files import EXAMPLE, HOSTILE, written

pytestmark = pytest.mark.slow

STORED = "JSON.parse(localStorage.getItem('gpt-explorer-progress'))"
DRAWN = """[...document.querySelectorAll('x-plot')]
    .every((plot) => !plot.checkVisibility() || plot.querySelector('svg'))"""


def test_progress_outlives_its_tab_and_two_tabs_both_keep_their_answers(tab, server):
    version_1 = {"version": 1, "answers": {"gone:a": "b"}, "places": {}, "latest": "gone"}
    tab.page.goto(f"{server.url}/join")
    tab.page.evaluate(
        "(x) => localStorage.setItem('gpt-explorer-progress', x)", json.dumps(version_1)
    )
    other = Tab(tab.page.context.new_page(), server.url).open(lesson="tokens")
    tab.open("mask", lesson="rule").page.click("[data-choice=all]")
    outcome = tab.settled().texts(".outcome")
    other.page.click("[data-choice=paris]")
    other.settled().page.close()
    assert tab.reload().texts(".outcome") == outcome

    context = tab.page.context
    tab.page.close()
    back = Tab(context.new_page(), server.url).open(lesson="lecture", answers="rule.past")
    assert back.texts(".outcome") == outcome and "You left off here." in back.texts(".banner")[0]
    own = {"gone:a": "b", "lecture:rule": "all", "lecture:tokens": "paris"}
    assert back.page.evaluate(STORED)["answers"] == own
    assert back.click("Start again").page.evaluate(STORED)["answers"] == {"gone:a": "b"}


def test_a_clicker_s_arrows_never_stick_and_the_presenter_can_share(tab):
    greedy = catalog.find("greedy")
    tab.open("decoding", lesson=greedy.id, present=1).page.locator("[type=range]").first.focus()
    assert tab.press("ArrowRight").texts(".outcome")
    written_so_far = tab.texts(".mirror")
    tab.page.evaluate("document.activeElement.blur()")
    assert tab.press("Shift+ArrowRight").texts(".mirror") != written_so_far
    assert tab.press("s").page.input_value("#link").endswith("/decoding?lesson=lecture%3Agreedy")
    onward = catalog.lesson_of(greedy).neighbour(greedy, 1)
    assert tab.press("Escape").press("ArrowDown").texts(".lesson h2") == [onward.title]
    assert tab.press("ArrowLeft").texts(".lesson h2") == [greedy.title]


def test_the_handout_opens_with_no_server_and_only_the_key_gives_the_answers(
    browser, tmp_path, monkeypatch
):
    lesson = reading.read(written(tmp_path, EXAMPLE.replace("Le mot suivant", HOSTILE)))
    monkeypatch.setitem(catalog.LESSONS, lesson.name, lesson)
    scenes, problems = rehearse_all([lesson])
    assert problems == []
    for answers in False, True:
        file = tmp_path / f"{answers}.html"
        file.write_text(html := handout(lesson, scenes, answers=answers), encoding="utf-8")
        for answer in "Son premier choix", "Nothing leaks", "✓ Non":
            assert (answer in html.replace("</span><span>", "")) == answers

        with browser.new_context(offline=True) as context:
            page, asked = context.new_page(), []
            page.on("pageerror", asked.append)
            page.on("request", lambda r, asked=asked: r.url[:5] == "data:" or asked.append(r.url))
            page.goto(file.as_uri())
            page.wait_for_function(DRAWN)
            assert page.locator("section h2").first.text_content() == HOSTILE
            assert page.locator("section").first.locator(".picture").count() == answers  # veiled
            assert "exactly 0" in page.locator("section").last.text_content()
            assert page.pdf(format="A4").count(b"/Type /Page\n") in (1, 2)
            assert asked == [file.as_uri()]
