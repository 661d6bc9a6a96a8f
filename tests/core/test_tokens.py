import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from core.catalog import BERT, GPT2
from core.labels import label_pieces
from tests.shared import AWKWARD, MODERN, PYTHIA, SMOL, load, text_of, tokenizer

NAMES = GPT2.name, SMOL, BERT.name


def check_labels(name, text):
    try:
        tokens = core.tokenize(load(name), text)
    except core.InputError:
        assert not tokenizer(name)(text, add_special_tokens=False).input_ids
        return
    assert list(tokens.ids) == tokenizer(name)(text).input_ids
    for label in tokens.labels:
        assert label.strip() and label.isprintable()
        assert "\ufffd" not in label
        assert all(inner in text for inner in "ĠĊ▁" if inner in label)
        assert not label.startswith("##") or "##" in text


@pytest.mark.parametrize("name", NAMES)
def test_labels_of_awkward_text(name):
    for text in AWKWARD.values():
        check_labels(name, text)


@pytest.mark.parametrize("name", NAMES)
@given(text=st.text(max_size=30))
def test_labels_of_any_text(name, text):
    check_labels(name, text)


@pytest.mark.parametrize("name", [*NAMES, MODERN])
def test_every_token_of_the_output_layer_has_a_label(name):
    model = load(name)
    for label in map(model.vocabulary.label, range(model.anatomy.vocabulary)):
        assert label.strip() and label.isprintable() and "\ufffd" not in label


def test_whitespace_and_pieces_are_visible(gpt, bert):
    assert core.tokenize(gpt, "a b\n\tc ").labels == ("a", "␣b", "↵", "⇥", "c", "␣")
    assert core.tokenize(gpt, "🍕").labels == ("🍕[1/3]", "🍕[2/3]", "🍕[3/3]")
    assert core.tokenize(gpt, "a<|endoftext|>").kinds == ("text", "special")
    assert core.tokenize(bert, "snowing 猫").labels == ("[CLS]", "snow", "…ing", "[UNK]", "[SEP]")
    assert label_pieces([b"\xf0\x9f", b"a"]) == (["‹F0›‹9F›", "a"], [True, False])


def test_half_a_character_is_never_written_as_garbage(gpt):
    ids = core.tokenize(gpt, "Hi 🍕").ids
    assert gpt.vocabulary.text(ids) == "Hi 🍕"
    assert gpt.vocabulary.text(ids[:-1]) == "Hi ‹F0›‹9F›‹8D›"


@pytest.mark.parametrize(
    ("name", "limit"), [(GPT2.name, 1024), (BERT.name, 512), (SMOL, 2048), (PYTHIA, 2048)]
)
def test_the_limit_is_exact(name, limit):
    model = load(name)
    assert len(core.tokenize(model, text_of(limit - 1, name))) == limit - 1
    assert len(core.attend(model, text_of(limit, name)).tokens) == limit
    with pytest.raises(core.InputError, match=f"{limit + 1:,} tokens long.*at most {limit:,}"):
        core.attend(model, text_of(limit + 1, name))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "Type"),
        ("   ", "Nothing is left"),
        ("x" * 5_000_000, "characters long"),
        ("\ud83c", "half"),
    ],
    ids=["empty", "spaces", "5 MB", "surrogate"],
)
def test_bad_text_is_named(bert, text, reason):
    with pytest.raises(core.InputError, match=reason):
        core.tokenize(bert, text)
