import numpy as np
import pytest

from core.catalog import GPT2, Listing
from explorer.options import OPTIONS
from explorer.views.home import settings as s
from tests.pages.visiting import assert_frames_equal_answers, visit
from tests.shared import FRANCE, plain_pass, text_of, tokenizer
from tests.tiny_models import save_tiny

VIEWS = [{"at": 1, "layer": 2, "head": 5}, {"steps": "262.11", "temperature": 1.2}]
ITALY = s.TEXT.default


def marks(element, faintest=0.09, span=0.91):
    """Each mark's strength from 0 to 1, by its opacity. A cross has none."""
    styles = [mark.attributes.get("style", ":nan") for mark in element.all("i")]
    return [(float(style.split(":")[1]) - faintest) / span for style in styles]


def test_every_mark_is_the_model_s_own_value():
    student = visit("", layer=9, head=8)
    expected = plain_pass(GPT2.name, ITALY, output_hidden_states=True)
    weights = expected.attentions[9][0, 8].numpy()
    dots = np.array([marks(row) for row in student.root.all(".dots")])
    np.testing.assert_allclose(np.nan_to_num(dots), np.sqrt(weights), atol=0.006)
    assert (np.isnan(dots) == np.triu(np.ones((10, 10)), 1)).all()
    assert f"fluent gives {weights[9, 4]:.1%} of its attention to Italy" in student.verdict

    first = expected.hidden_states[0][0, 3, :12].numpy()
    drawn = marks(student.root.all(".numbers")[3], 0.06, 0.86)
    np.testing.assert_allclose(
        drawn, np.minimum(abs(first) / np.sort(abs(first))[-2], 1), atol=0.006
    )
    guesses = [tokenizer().decode(id).strip() or "↵" for id in expected.logits[0].argmax(-1)]
    assert student.texts(".own-guesses bdi") == guesses
    assert student.texts(".guess")[:2] == ["Italian64.0%", "English12.3%"]
    assert student.texts(".forming bdi") == ["fluent", "English", "Italian"]


def test_ribbons_run_only_from_earlier_to_later():
    paths = visit("", layer=0, head=9, text=text_of(40)).root.all(".ribbons path")
    assert len(paths) > 20
    for path in paths:
        _, start, *_, end = path.attributes["d"].replace("C", " ").split()
        assert float(start) <= float(end)


def test_it_opens_on_a_telling_head_which_holds_still_while_tokens_are_clicked():
    student = visit("")
    assert "fluent gives 49.2% of its attention to Italy" in student.verdict
    assert "Delete Italy, and the top guess, Italian, goes from 64.0% to 1.2%" in student.verdict
    assert student.texts(".scrubber .selected") == ["2", "11"]
    assert student.click("speaks").texts(".scrubber .selected") == ["2", "11"]
    assert "Italian" in student.verdict
    assert student.act(student.root.all("footer .scrubber button")[3].action).address["head"] == "2"
    assert "to Tower" in visit("").click("A landmark").verdict


def test_a_long_text_sums_its_start_and_keeps_the_first_token_apart():
    text = " ".join([ITALY] * 4)
    student = visit("", text=text, layer=5, head=1)
    assert student.texts(".words .earlier") == ["first token", "29 more"]
    row = plain_pass(GPT2.name, text).attentions[5][0, 1, -1].numpy()
    summed = [row[0], row[1:30].sum(), *row[30:]]
    np.testing.assert_allclose(marks(student.root.all(".dots")[-1]), np.sqrt(summed), atol=0.006)


def test_the_chosen_token_becomes_a_lane_and_is_the_one_that_decoding_draws():
    student = visit("", text=FRANCE, temperature=1)
    (ghost,) = student.texts(".ghost")
    assert student.click("Next token").texts(".words button")[-1] == ghost
    (ghost,) = student.texts(".ghost")
    assert student.click("4Next token").texts(".coming") == [ghost]


def test_each_stage_leads_to_its_page_with_the_same_text_token_and_head():
    def opened(stage):
        return visit("", text=FRANCE, steps="198.198.262", layer=4, head=7, at=7).click(stage)

    grid = opened("2Attention").address
    assert grid.items() >= {"text": FRANCE + "\n\n the", "layer": "4", "head": "7"}.items()
    assert int(grid["row"]) == len(tokenizer()(grid["text"]).input_ids) - 1
    assert opened("3Feed").texts(".explained h2") == ["Feed-forward"]
    assert opened("1Tokens").texts(".words .selected") == ["the"]
    assert opened("Every lane").problems == []


def test_the_writing_stops_at_the_end_of_text():
    student = visit("", steps="50256").act(s.STEP())
    assert student.address["steps"] == "50256" and "end-of-text token came" in student.text
    assert student.texts(".ghost") == []


@pytest.mark.slow
@pytest.mark.parametrize("family", ["qwen2_moe", "olmo2", "opt"])
def test_any_causal_model_gets_the_picture(family, tmp_path, monkeypatch):
    sizes = {"num_experts": 4, "num_experts_per_tok": 2} if family == "qwen2_moe" else {}
    save_tiny(tmp_path, family, **sizes)
    monkeypatch.setitem(OPTIONS.models, family, Listing(family, family, True, None, str(tmp_path)))
    student = visit("", model=family, text="a cat")
    assert student.problems == [] and len(student.texts(".own-guesses bdi")) == 5


@pytest.mark.slow
def test_frames():
    assert_frames_equal_answers("", steps="262")


def test_the_box_opens_in_two_steps_and_the_guesses_stay():
    student = visit("", inside="closed")
    guesses = student.texts(".guess")
    assert guesses and "attention" not in student.verdict and not student.texts(".ribbons")
    assert "attention" in student.click("Look inside").verdict
    assert student.texts(".guess") == guesses and not student.texts(".feed")
    assert student.click("Show all").texts(".feed") and student.texts(".guess") == guesses
