import pytest

pytestmark = pytest.mark.slow


def test_a_word_is_blanked_by_click_and_by_key(tab):
    tab.open("bert-vs-gpt").page.locator(".blanked-text").first.get_by_text("money").click()
    assert tab.settled().texts(".blanked-text .selected") == ["money"] * 2
    assert tab.press("ArrowLeft").texts(".blanked-text .selected") == ["her"] * 2
    assert "guesses mug" in tab.example("No full stop").click("Add the full stop").verdict
    assert tab.page.input_value("[name=text]") == "She poured the tea into a cup."
