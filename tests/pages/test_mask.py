import json
import re

import numpy as np
import pytest

import core
from core.catalog import BERT, GPT2
from core.loading import hub
from explorer.ui import models
from explorer.views.mask import settings as s
from tests.pages.visiting import (
    assert_frames_equal_answers,
    assert_sample_prints_the_result,
    visit,
)
from tests.shared import (
    AWKWARD,
    CAT,
    MODERN,
    PYTHIA,
    ROBOT,
    SMOL,
    cases,
    load,
    plain_pass,
    text_of,
)

# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [
    {"mode": "both", "stage": "scores", "head": "mean", "column": 0},
    {"stage": "masked", "head": 1, "whole_row": 1},
    {"mode": "bert", "stage": "weights", "head": 2, "column": 1},
    {"panel": "break", "break": "zero"},
    {"panel": "break", "break": "bert"},
]


def numbers(student):
    """The first grid's cells, as its table gives them."""
    return next(trace["z"] for trace in student.figures[0]["data"] if trace.get("name") == "grid")


def test_the_stages_of_one_row():
    student = visit("mask")
    assert "lifted may read 3 of the 6 tokens. The next one, the, is the answer" in student.verdict
    assert len(student.root.all(".arcs path")) == 6
    assert student.texts(".words .future") == ["the", "heavy", "ball"]
    assert "nothing is blocked yet" in student.click("1 Scores").verdict
    assert "the other 3 into −∞" in student.click("2 Mask").verdict
    student.click("3 Softmax").act(s.COLUMN.to(1))
    weights = plain_pass(GPT2.name, ROBOT).attentions[0][0, 0, 2]
    assert student.texts("h2")[0] == "GPT-2 small: layer 0, head 0"
    assert f"to The: {weights.max():.1%}" in student.verdict
    assert f"lifted gives robot {weights[1]:.1%} of its" in student.texts(".pair")[0]
    assert "exactly 0 to ball, which comes later" in student.act(s.COLUMN.to(5)).texts(".pair")[0]
    widths = [path.attributes["style"] for path in student.root.all(".arcs path")]
    assert widths == [f"--strength:{weight:.2f}" for weight in weights]
    assert not student.figures[0]["layout"]["hovermode"]


@pytest.mark.parametrize("name", cases(GPT2.name, BERT.name, PYTHIA))
@pytest.mark.parametrize(
    ("label", "reader", "read"),
    [("The cat", "looked", "cat"), ("A pronoun", "it", "trophy"), ("Repeats", "two", "three")],
)
def test_an_example_opens_on_the_head_that_makes_its_point(name, label, reader, read):
    student = visit("mask", model=name).click(label)
    found = {key.removeprefix("bert_"): raw for key, raw in student.address.items()}
    layer, head, row, column = (
        int(found.get(key, 0)) for key in ("layer", "head", "row", "column")
    )
    weights = np.array(plain_pass(name, found["text"]).attentions)[:, 0, :, row, column]
    assert weights[layer, head] == pytest.approx(weights.max(), abs=1e-3)
    assert f"{reader} gives {read} " in student.texts(".pair")[0]
    assert weights.max() > 0.3


def test_a_cell_leads_to_its_strongest_head(gpt):
    student = visit("mask", row=4, column=3).click("Find its strongest head")
    layer, head = core.attend(gpt, ROBOT).strongest_head(4, 3)
    assert student.texts("h2")[0].endswith(f"layer {layer}, head {head}")
    assert "Find its" not in student.act(s.COLUMN.to(5)).text


@pytest.mark.parametrize("link", [{"mode": "bert"}, {"model": BERT.name}])
def test_bert_keeps_its_head_in_both_modes(link):
    student = visit("mask", **link, stage="weights", layer=3, head=2, row=1)
    assert student.texts(".reading h2") == ["BERT-base: layer 3, head 2"]
    assert student.texts(".reader") == ["the"]
    both = ["GPT-2 small: layer 0, head 0", "BERT-base: layer 3, head 2"]
    assert student.click("Side by side").texts(".reading h2") == both
    assert student.texts(".reader") == ["The", "the"]
    student.act(s.LAYER.to(7), s.MODE.to("bert"))
    assert visit("mask", **student.address).texts(".reading h2") == both[1:]


def test_side_by_side_opens_on_one_word():
    student = visit("mask", mode="both", text="We saw a cat on the mat 😀😀😀")
    assert len(set(student.texts(".reader"))) == 1


def test_selections_stay_on_their_word():
    student = visit("mask", row=4, column=1).act(s.MODE.to("bert"), s.TEXT.to(f"Today {ROBOT}"))
    assert "heavy may read robot" in student.texts(".pair")[0]
    student.act(s.PANEL.to("leak"), s.SWAP.to(2))
    assert student.texts(".chip.selected") == ["␣robot"]
    student.act(s.PANEL.to("break"), s.BREAK.to("bert"))
    assert student.texts(".chip.selected") == ["robot"]
    assert visit("mask", **student.address).texts(".chip.selected") == ["robot"]
    assert not {"swap", "bert_swap", "break"} & student.act(s.PANEL.reset()).address.keys()
    old_link = visit("mask", panel="break", swap=2, **{"break": "bert"})
    assert old_link.texts(".chip.selected") == ["robot"]


def test_the_leak_test_comes_out_either_way():
    student = visit("mask", panel="leak")
    assert (
        "Nothing leaks in GPT-2 small: the 5 earlier tokens moved by exactly 0" in student.verdict
    )
    assert "flows backward in BERT-base: 6 of the 6 earlier tokens" in student.verdict
    assert "nothing could move" in student.act(s.NEW_WORD.to("ball")).verdict
    assert "Only the first" in student.act(s.NEW_WORD.to("red box")).text
    assert "nothing comes before The" in student.act(s.SWAP.to(0)).verdict


@pytest.mark.parametrize("view", [{"panel": "leak"}, {"panel": "break", "break": "bert"}])
def test_an_emptied_word_box_stays_and_so_does_the_picture(view):
    student = visit("mask", **view, **{"with": ""})
    assert "Type a word" in student.texts(".field.word .problem")[0]
    assert "Nothing leaks" in student.verdict and student.figures


@pytest.mark.slow
def test_each_way_of_breaking_the_mask(gpt):
    student = visit("mask", panel="break", text=CAT)
    intact, lifted = (core.predict_all(gpt, CAT, mask) for mask in (None, "bidirectional"))
    assert f"falls from {intact.loss:.2f} to 2.74" in student.verdict
    assert f"right {intact.hits(1)} of 10 times, and is now right {lifted.hits(1)}" in student.text
    assert "flows backward" in student.click("Does it leak?").verdict
    share = core.attend(gpt, CAT, "zero").future_share()
    assert f"none of the attention. Now they get {share:.1%}" in student.click("Fill it").verdict
    assert numbers(student)[0][1] > 0
    assert "Nothing leaks in BERT-base" in student.click("Put it on BERT").verdict
    assert "Now they get none" in student.click("The grid").verdict
    assert "two tokens" in student.act(s.BREAK.reset(), s.TEXT.to("Hi")).problems[0]


def test_a_long_row_can_be_read_whole(gpt):
    text = f"{CAT}. " * 3
    student = visit("mask", text=text, stage="weights", row=30)
    gaps = [int(gap.split()[0]) for gap in student.texts(".words .more")]
    weights = core.attend(gpt, text).weights(0, 0)[30]
    assert sum(gaps) + len(student.texts(".words bdi")) == len(weights)
    listed = student.click(f"{gaps[0]} more").texts(".whole-row small")
    assert [float(share.strip("<%")) for share in listed] == pytest.approx(100 * weights, abs=0.06)
    assert student.click("Back to the grid").root.all(".reading x-plot")


def test_the_rule_is_drawn_before_the_model_has_arrived(monkeypatch):
    def interrupted(_):
        raise core.InputError("The download was cut short.")

    monkeypatch.setattr(hub, "is_downloaded", lambda _: False)
    monkeypatch.setattr(models, "model", interrupted)
    student = visit("mask")
    assert "may read 3 of the 6" in student.verdict and "once the model has" in student.text
    assert student.problems == ["The download was cut short."]


def test_help_shows_only_where_it_applies():
    student = visit("mask")
    assert student.texts(".hint") == []
    assert "first token?" in student.act(s.STAGE.to("weights"), s.LAYER.to(5), s.HEAD.to(1)).text
    written = next(t["text"] for t in student.figures[0]["data"] if t.get("mode") == "text")
    assert written[:3] == ["100%", "&gt;99%", "&lt;1%"]  # only the first row's is exact
    (mean,) = student.act(s.STAGE.to("scores"), s.HEAD.to(None)).texts(".hint")
    assert "mean scores" in mean
    student.act(s.MODE.to("bert"), s.TEXT.to(AWKWARD["Japanese"]))
    assert "not in the vocabulary" in student.text


def test_a_malformed_link_falls_back_with_a_note():
    student = visit("mask", stage="weights", row=99, layer="1e9", head=12)
    assert set(re.findall("“(\\w+)” must be", student.notes)) == {"row", "layer", "head"}
    assert student.texts("h2")[0].endswith("layer 0, head 0") and student.problems == []


def test_frames_equal_answers():
    assert_frames_equal_answers("mask", text="Robots lift", stage="weights", column=0)


@pytest.mark.slow
def test_frames_equal_answers_side_by_side():
    assert_frames_equal_answers("mask", text="Robots lift", mode="both", stage="masked", layer=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"text": AWKWARD["quotes in code"]},
        {"model": BERT.name, "layer": 3, "head": "mean", "row": 1},
    ],
)
def test_the_code_sample(settings):
    assert_sample_prints_the_result("mask", **settings)


@pytest.mark.slow
def test_a_text_too_long_for_bert_leaves_gpt_s_half():
    student = visit("mask", mode="both", text=text_of(511))
    assert "may read 256 of the 511" in student.verdict
    assert "BERT-base reads at most 512" in student.problems[0]
    assert "Nothing leaks" in student.click("Leak test").verdict
    assert "BERT-base reads at most 512" in student.problems[0]


@pytest.mark.slow
def test_a_click_on_the_longest_text_stays_small():
    student = visit("mask", text=text_of(1024), stage="weights", row=1023)
    for action in s.COLUMN.to(5), s.WHOLE_ROW.to(True), s.PANEL.to("leak"):
        assert len(json.dumps(student.act(action).blocks)) < 250_000


@pytest.mark.slow
def test_large_scores_can_be_told_apart():
    student = visit("mask", model=PYTHIA, stage="scores", layer=5)
    scores = core.attend(load(PYTHIA), ROBOT).scores(5, 0)
    assert abs(scores).max() > 10_000
    np.testing.assert_allclose(numbers(student), scores, rtol=0, atol=0.051)


@pytest.mark.slow
def test_local_layers_are_explained():
    student = visit("mask", model=MODERN)
    assert student.texts(".hint") == []
    assert "14 of the 22 layers are local" in student.act(s.TEXT.to(text_of(100))).text
    student.act(s.STAGE.to("weights") | s.BERT_LAYER.to(1) | s.BERT_ROW.to(1))
    assert "This layer is local" in student.text
    assert "too far away" in student.act(s.BERT_COLUMN.to(99)).texts(".pair")[0]


@pytest.mark.slow
def test_smollm2_cheats_with_its_mask_lifted():
    assert "from 3.22 to 0.43" in visit("mask", panel="break", model=SMOL, text=CAT).verdict
