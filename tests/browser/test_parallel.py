import pytest

pytestmark = pytest.mark.slow


def test_a_row_or_a_word_is_chosen_by_click_and_by_key(tab):
    assert "came cat. The model ranked it 1,614th" in tab.open("parallel").pick(0.5, 0.05).verdict
    assert "After cat came sat" in tab.press("ArrowDown").verdict
    tab.example("A paragraph").page.locator(".running [data-action]").nth(7).click()
    assert "After evening came to" in tab.settled().verdict
    assert "After to came light" in tab.press("ArrowRight").verdict


def test_arabic_runs_from_the_right_with_its_letters_joined(tab):
    tab.open("parallel").type("مرحبا بالعالم")
    first, last, cut, whole = tab.page.evaluate("""() => {
        const prose = document.querySelector(".running p");
        const spans = [...prose.children].slice(0, -1);
        const boxes = spans.filter((s) => s.textContent).map((s) => s.getBoundingClientRect());
        prose.textContent = spans.map((span) => span.textContent).join("");
        const range = document.createRange();
        range.selectNodeContents(prose);
        const [first, last] = [boxes[0], boxes.at(-1)];
        return [first.x, last.x, first.right - last.left, range.getBoundingClientRect().width];
    }""")
    assert first > last and cut == pytest.approx(whole, abs=2)  # letters on their own are wider
