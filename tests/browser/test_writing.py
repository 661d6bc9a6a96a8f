"""Home, decoding and inside, clicked through; and the text box, used clumsily."""

import pytest
from playwright.sync_api import expect

from tests.shared import FRANCE, text_of

slow = pytest.mark.slow


def written(tab):
    return tab.page.locator(".mirror .written > span:not(.coming)")


def test_one_pass_through_the_app(tab):
    assert "of its attention to Italy" in tab.open().verdict
    assert tab.type(FRANCE).click("Next token").texts(".words button")[-1] == "the"
    assert tab.click("Mask", "link").page.input_value("textarea") == FRANCE
    assert "capital" in tab.pick(0.1, 0.3).verdict
    tab.click("Decoding", "link").click("Next token").press("ArrowRight")
    assert "".join(written(tab.reload()).all_text_contents()) == " the capital"


@slow
def test_the_home_picture_follows_a_drag_and_the_arrow_keys(tab):
    stops = tab.open().page.locator("footer .scrubber button")
    stops.nth(0).hover()
    tab.page.mouse.down()
    stops.nth(6).hover()
    expect(tab.page.locator(".forming .now")).to_have_text("English")  # while it is still held
    tab.page.mouse.up()
    tab.settled().page.focus("footer .scrubber")
    assert tab.press(*["ArrowLeft"] * 3).texts(".scrubber .selected") == ["2", "3"]
    tab.page.focus(".words")
    assert tab.press("ArrowUp", "ArrowUp").texts(".words .selected") == ["she"]


@slow
@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_a_step_is_animated_unless_motion_is_reduced(new_tab, server, motion, moves):
    tab = new_tab(server, reduced_motion=motion).open()
    tab.page.evaluate("() => { begun = []; onanimationstart = (e) => begun.push(e.animationName) }")
    tab.click("Next token").page.evaluate(
        "Promise.all(document.getAnimations().map((a) => a.finished))"
    )
    assert ({"go-round", "light-up"} <= set(tab.page.evaluate("begun"))) == moves


@slow
def test_quick_steps_each_count_and_space_plays_after_a_click(tab):
    tab.open("decoding")
    for _ in range(7):  # faster than the server answers
        tab.page.keyboard.press("ArrowRight")
    tab.click("Next token")
    assert "".join(written(tab).all_text_contents()) == " the capital of the French Republic, and"
    tab.page.keyboard.press("Space")
    expect(tab.page.locator("#play")).to_have_attribute("aria-pressed", "true")
    written(tab).nth(10).wait_for()
    steps = written(tab.press("Space")).count()
    tab.page.wait_for_timeout(900)
    assert written(tab.settled()).count() == steps


@slow
def test_a_click_straight_after_typing_is_not_lost(tab):
    tab.open("decoding", temperature=1).page.click(".rare summary")
    tab.page.fill("[name=seed]", "12")
    tab.click("Force Paris")
    assert written(tab).all_text_contents() == [" Paris"] and "seed=12" in tab.page.url


@slow
def test_a_box_is_never_rewritten_under_the_cursor(tab):
    box = tab.open("kv-cache").page.locator("[name=tokens]")
    box.fill("")
    tab.page.wait_for_timeout(900)  # past the pause after which a box is sent
    box.press_sequentially("4096")
    assert "512 MiB" in tab.press("Enter").verdict and box.input_value() == "4096"
    assert "must be a whole number" in tab.type(0, "tokens").texts(".field .problem")[0]
    assert box.input_value() == "0" and "512 MiB" in tab.verdict
    box.blur()
    expect(box).to_have_value("4096")


@slow
def test_blocks_stay_in_place_for_a_message_and_for_a_view_that_is_played_back(tab):
    blocks = "[...document.querySelectorAll('[class*=st-key-decoding-] .view')]"
    first = tab.open("decoding", text="Cats sleep").verdict
    tab.page.evaluate(f"() => {{ before = {blocks} }}")
    for text in "Cats sleep all", "Cats sleep", "Cats sleep all", "", "Cats sleep":
        assert (tab.type(text).verdict == first) == (text == "Cats sleep")
        assert tab.page.evaluate(f"{blocks}.map((x, at) => x === before[at])") == [True, True]
        expect(tab.page.locator("textarea")).to_be_focused()


@slow
def test_the_text_box_grows_with_its_text(tab):
    def hidden():
        return tab.page.evaluate(
            "(e => e.scrollHeight - e.clientHeight)(document.querySelector('.typed'))"
        )

    assert tab.open(text="one\ntwo\nthree") and hidden() <= 1
    assert tab.type(text_of(400)) and hidden() > 0  # past that, it scrolls


@slow
def test_the_bars_follow_the_slider_while_it_is_held(tab):
    tab.open("decoding", temperature=0.2)
    box = tab.page.locator("[name=temperature]").bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] * 0.14, box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=8)
    expect(tab.page.locator("#dice .value").nth(14)).to_have_text("8.5%")
    held = tab.settled().texts("#dice .value")
    assert tab.texts("#temperature-shown") == ["1"] and held[7] == "8.5%"
    tab.page.mouse.up()
    assert tab.settled().reload().texts("#dice .value") == held


@slow
def test_inside_by_keyboard(tab):
    tab.open("inside").page.focus(".block")
    assert tab.press("ArrowDown", "ArrowDown").texts(".explained h2") == ["Query, key and value"]
    assert tab.click("Embed").texts(".explained h2") == ["Each id becomes a vector"]
