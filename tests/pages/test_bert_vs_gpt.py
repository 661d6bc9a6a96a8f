import random

import numpy as np
import pytest

import core
from core.blanks import fill_blank, words
from core.catalog import BERT, GPT2
from explorer.views.bert_vs_gpt import blanks, comparison, ledger
from explorer.views.bert_vs_gpt import settings as s
from tests.pages.visiting import assert_sample_prints_the_result, parse, visit
from tests.shared import CAT, MODERN, PYTHIA, SMOL, cases, load, text_of
from tests.tiny_models import save_tiny

TEA = "She poured the tea into a cup"
# States besides each tab as it opens. `test_every_page.py` draws them on every model.
VIEWS = [{"text": TEA, "blank": 6}, {"panel": "blank", "text": "It is ___ now.", "right": "here."}]


def hidden(student):
    return set(student.texts(".blanked-text .selected"))


def test_the_page_leads_with_the_two_masks_and_tasks():
    student = visit("bert-vs-gpt")
    assert "guesses bank" in student.verdict and "guesses hospital" in student.verdict
    bert, _, gpt, _ = (np.array(figure["data"][0].get("z")) for figure in student.figures)
    assert bert.all() and np.array_equal(gpt > 0, np.tri(10))
    assert "agree in 7 of these 14 rows" in student.text
    compared = [row.all("td")[2].text for row in student.root.all(".designs tbody tr")]
    assert compared == ["differs"] * 7 + ["same"] * 7  # a spreadsheet would run "= same"


def test_view_opens_a_tab():
    student = visit("bert-vs-gpt", view="ledger")
    assert "add up to the last parameter" in student.verdict
    assert student.address == {"panel": "ledger"}
    student = visit("bert-vs-gpt", view="scaling")
    assert "1,400 times" in student.verdict and "=" not in "".join(student.texts("td"))


def test_another_ending_moves_only_bert():
    student = visit("bert-vs-gpt", panel="blank")
    assert "BERT-base, the other ending moves 9" in student.verdict
    assert "GPT-2 small, the other ending changes nothing" in student.verdict
    address = student.act(s.RIGHT.to("")).address
    assert "Type another ending" in visit("bert-vs-gpt", **address).verdict
    assert "moves" in visit("bert-vs-gpt", panel="blank", right="to swim.").verdict
    assert "right" not in student.act(s.BLANK.to(2)).address


def test_editing_the_sentence_leaves_the_blank_on_its_word():
    student = visit("bert-vs-gpt", panel="blank")
    for text in "She went to the bank to get a loan for a new house.", "Today she went to the bank":
        assert hidden(student.act(s.TEXT.to(text.replace("Today she", "She")))) == {"bank"}
    assert hidden(student.act(s.TEXT.to(text))) == {"bank"}
    assert hidden(student.act(s.TEXT.to("Birds"))) == {"Birds"}
    assert hidden(student.act(s.TEXT.to("Birds can fly"))) == {"can"}


def test_a_missing_full_stop_is_explained_and_added():
    student = visit("bert-vs-gpt", panel="blank", text=TEA, blank=6)
    assert "nothing follows the blank" in student.text
    assert student.figures[0]["table"]["rows"][0] == [".", pytest.approx(0.985, abs=1e-3)]
    student.click("Add the full stop")
    assert student.address["text"] == TEA + "." and hidden(student) == {"cup"}
    assert "guesses mug" in student.verdict and not student.texts(".hint")


def test_a_typed_blank_is_the_blank():
    student = visit("bert-vs-gpt", panel="blank", text=s.PARIS.text, blank=1)
    for blank in "[MASK]", "___":
        student.act(s.TEXT.to(f"The capital of France is {blank}."))
        assert hidden(student) == {blank} and "guesses paris" in student.verdict
        assert student.text.count("no real word to rank") == 2 and "✓" not in student.html


def test_an_error_takes_nothing_else_away():
    student = visit("bert-vs-gpt", blank=0)
    assert "nothing on the left" in student.problems[0] and "BERT-base reads" in student.verdict
    assert "no word to blank" in student.act(s.TEXT.to("?!")).problems[0]
    assert len(student.texts(".designs tbody tr")) == 14
    student.act(s.PANEL.to("blank") | s.TEXT.reset() | s.BLANK.to(4) | s.RIGHT.to(text_of(1030)))
    assert "at most 512" in student.notes and len(student.figures) == 2


@pytest.mark.slow
def test_a_text_too_long_for_bert_leaves_gpt_s_half():
    student = visit("bert-vs-gpt", text=text_of(511))
    assert "at most 512" in student.problems[0] and "GPT-2 small reads" in student.verdict


@pytest.mark.parametrize("name", cases(GPT2.name, BERT.name, SMOL, PYTHIA, MODERN))
def test_verdicts_agree_with_their_numbers(name):
    model, rng = load(name), random.Random(0)
    for _ in range(4):
        text = " ".join(rng.sample(CAT.split(), 6))
        start, end = words(text)[rng.randint(1, 4)]
        versions = text, text[:end] + " and then went home."
        answer = blanks.Answer(model, *(fill_blank(model, v, start, end) for v in versions))
        assert ("changes nothing" in blanks.finding([answer])) == model.causal
        top = model.vocabulary.label(int(answer.filled.first.argmax())).removeprefix("␣")
        assert top in parse(blanks.top_guesses([answer])).text.partition("guesses")[2]


def test_the_table_is_true_of_added_models(tmp_path):
    def tiny(family, **fields):
        save_tiny(tmp_path / family, family, **fields)
        return core.load_model(str(tmp_path / family))

    def rows(gpt):
        return {row.name: row for row in comparison.rows(roberta, gpt)}

    roberta = tiny("roberta", masked=True, type_vocab_size=1)
    olmo = rows(tiny("olmo"))
    assert "no learned scale" in olmo["Normalisation"].gpt
    assert olmo["Feed-forward width"].gpt == "48, gated"
    segments = olmo["Segment embeddings"]
    assert segments.bert == "1" and "sentence" not in segments.why
    mixture = tiny("qwen3_moe", num_experts=4, num_experts_per_tok=2, moe_intermediate_size=24)
    assert "queries and keys" in rows(mixture)["Normalisation"].gpt
    assert rows(mixture)["Feed-forward width"].gpt == "24, gated, in each of 4 experts"
    assert "add up to the last" in parse(ledger.ledgers(roberta, mixture)).text


def test_the_sample_prints_both_counts():
    assert_sample_prints_the_result("bert-vs-gpt")
