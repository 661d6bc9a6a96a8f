"""The mask page's tab "What do heads do?"."""

import pytest

from core.catalog import GPT2
from explorer.views.mask import settings as s
from tests.pages.visiting import assert_sample_prints_the_result, visit
from tests.shared import plain_pass

ITALY = "My sister lives in Italy, so she speaks fluent"


def test_a_clicked_head_is_described_by_its_measured_job():
    student = visit("mask", panel="heads")
    assert "to the token that came next last time" in student.verdict
    assert "to the token just before" in student.act(s.LAYER.to(4) | s.HEAD.to(11)).verdict
    assert "layer 4, head 11" in student.click("See this head").texts("h2")[0]


def test_two_clicked_words_rank_the_heads():
    student = visit("mask", panel="heads", question="link", text=ITALY)
    student.click("␣fluent").click("␣Italy")
    share = plain_pass(GPT2.name, ITALY).attentions[11][0, 2, 9, 4]
    assert f"fluent reads Italy most in layer 11, head 2, with {share:.1%}" in student.verdict


@pytest.mark.slow
def test_copying_needs_the_induction_heads_and_not_the_others():
    student = visit("mask", panel="heads", question="off")
    assert "breaks down" in student.click("5 induction").verdict
    assert "as well as before" in student.click("5 others").verdict
    assert "these 6 heads" in student.click("Switch layer").verdict
    assert "off” must be" in visit("mask", panel="heads", question="off", off="12.0").notes


@pytest.mark.slow
def test_the_code_sample():
    assert_sample_prints_the_result("mask", sample="heads")
