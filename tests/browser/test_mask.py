import pytest

from core.catalog import GPT2
from tests.shared import ROBOT, plain_pass

pytestmark = pytest.mark.slow
MOTION = "(overlay) => getComputedStyle(overlay, '::before').animationName"


def test_rows_cells_and_heads_by_mouse_and_keyboard(tab):
    assert "heavy may read 5 of the 6" in tab.open("mask").pick(5.5 / 6, 4.5 / 6).verdict
    assert "heavy may not read ball" in tab.texts(".pair")[0]
    assert "robot may read 2" in tab.press("ArrowUp", "ArrowUp", "ArrowUp").verdict
    assert "robot may read itself" in tab.press(*["ArrowLeft"] * 4).texts(".pair")[0]
    assert "the other 4 into −∞" in tab.click("2 Mask").verdict
    assert tab.page.eval_on_selector(".reading .overlay", MOTION) == "mask-falls"

    tab.click("The rule").pick(3.5 / 13, 7.5 / 12, ".heads").press("ArrowRight")
    weights = plain_pass(GPT2.name, ROBOT).attentions[7][0]
    assert f"{weights[4, 1].max():.1%}. Softmax" in tab.verdict
    assert f"{weights.mean(0)[1].max():.1%}" in tab.pick(12.5 / 13, 7.5 / 12, ".heads").verdict

    tab.click("Side by side").page.locator(".of-heads summary").last.click()
    tab.settled().pick(2.5 / 13, 3.5 / 12, "[open] .heads")
    assert tab.texts(".reading h2")[1] == "BERT-base: layer 3, head 2"


def test_each_word_stands_over_its_column(tab):
    tab.open("mask").example("A pronoun")
    grid = tab.page.locator(".reading .overlay").bounding_box()
    word = tab.page.locator(".words .reader").bounding_box()
    assert tab.texts(".reader") == ["it"]
    assert word["x"] == pytest.approx(grid["x"] + grid["width"] * 6 / 10, abs=1)
    assert word["y"] + word["height"] == pytest.approx(grid["y"], abs=6)
