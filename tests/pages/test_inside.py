import random
import re

import pytest

from core.inside import logit_lens, trace
from explorer.views.flow.focus import Focus
from explorer.views.inside import settings as s
from explorer.views.inside.experiments import lens_finding
from tests.pages.visiting import assert_sample_prints_the_result, parse, visit
from tests.shared import AWKWARD, CAT, DESIGNS, ROBOT, SMOL, cases, load, text_of

VIEWS = [
    *({"part": part, "layer": 2, "head": 5, "maths": 1} for part in list(s.PART.options)[1:]),
    *({"stage": stage, "maths": 1} for stage in s.STAGE.options if stage != "layer"),
]


def test_it_opens_on_the_block_diagram_with_no_maths():
    student = visit("inside")
    assert student.texts(".block .label") == ["residual", "residual"]
    assert "q·k" not in student.text and "(B, T" not in student.text
    assert "(B, T, D) = (1, 10, 768)" in student.click("Shapes and formulas").text
    assert "q·k / 8" in student.click("Scores").text


def test_a_stage_opens_in_its_place():
    stages = visit("inside", stage="embed").root.all(".flow")[0].children
    names = [stage.attributes["class"] for stage in stages]
    assert names[names.index("at-embed") + 1] == "opened"


def test_the_lens_says_when_a_guess_comes_and_goes():
    verdict = visit("inside", panel="lens", text="red, blue, red,", at=1).verdict
    assert "and appears in layer 3, is lost again, and returns in the last layer" in verdict
    assert "final guess London" in visit("inside").click("A landmark").verdict


@pytest.mark.parametrize("name", cases(*DESIGNS))
def test_the_lens_s_verdict_agrees_with_its_grid(name):
    model, rng = load(name), random.Random(0)
    for _ in range(3):
        traced = trace(model, " ".join(rng.choices(f"{CAT} , . red blue".split(), k=8)))
        lens = logit_lens(model, traced)
        for column, at in enumerate(traced.positions):
            said = parse(lens_finding(Focus(model, traced, at, 0, 0), lens, column)).text
            has = (lens.top_ids[:, column] == lens.top_ids[-1, column]).tolist()
            named = [int(layer) for layer in re.findall(r"layer (\d+)", said)] or [len(has) - 1]
            holds = len(has) - 1 if "the last layer" in said else named[-1]
            assert has.index(True) == named[0] and all(has[holds:]), said
            assert ("lost again" in said) == (not all(has[named[0] :])), said
            assert holds == 0 or not has[holds - 1], said


@pytest.mark.slow
def test_shared_key_value_heads_have_their_own_shape():
    text = visit("inside", model=SMOL, text=ROBOT, part="qkv", maths=1).text
    assert (
        "q: (B, H, T, d) = (1, 9, 6, 64)" in text and "k, v: (B, G, T, d) = (1, 3, 6, 64)" in text
    )


def test_the_followed_token_stays_on_its_word_and_any_token_can_be_reached():
    student = visit("inside", text=ROBOT, at=2).act(s.TEXT.to(f"Yesterday {ROBOT}"))
    assert student.texts(".words .selected") == ["lifted"]
    student = visit("inside", text=text_of(40) + " cat" + text_of(40), at=40)
    assert student.verdict.startswith("cat becomes") and student.problems == []


def test_a_link_that_names_only_a_layer_means_head_0():
    student = visit("inside", layer=3)
    assert student.texts(".scrubber .selected") == ["3", "0"]
    assert student.click("This head").address.items() >= {"layer": "3", "row": "9"}.items()


def test_the_shapes():
    assert "(32, 30)" in visit("inside", panel="shapes").text


@pytest.mark.parametrize(
    "settings",
    [
        {"text": AWKWARD["quotes in code"]},
        pytest.param({"model": SMOL, "at": 1}, marks=pytest.mark.slow),
    ],
)
def test_the_code_sample(settings):
    assert_sample_prints_the_result("inside", **settings)
