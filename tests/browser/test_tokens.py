import pytest

pytestmark = pytest.mark.slow


def test_the_text_splits_while_it_is_typed_and_the_keys_choose_a_word(tab):
    box = tab.open("tokens").page.locator("textarea[name=text]")
    box.fill("")
    box.press_sequentially("Count 1234567")  # with no Enter
    tab.page.get_by_text("cuts 13 characters").wait_for()
    assert box.input_value() == "Count 1234567"
    assert tab.settled().texts(".ladder .final") == ["␣123", "45", "67"]
    tab.page.locator(".splitting .strip").focus()
    assert tab.press("ArrowLeft").texts(".ladder .final") == ["Count"]
