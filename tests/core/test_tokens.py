from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers.convert_slow_tokenizer import bytes_to_unicode

import core
from core.catalog import BERT, CATALOG, GPT2
from core.loading.loader import load_config, load_vocabulary
from core.text.labels import label_pieces
from tests.shared import AWKWARD, MODERN, PYTHIA, SMOL, case, cases, load, text_of, tokenizer

NAMES = cases(GPT2.name, SMOL, BERT.name)
CONTEXTS = 1024, 1024, 1024, 8192, 8192, 2048, 512, 8192
vocabulary_of = cache(load_vocabulary)


def check_labels(name, text):
    try:
        tokens = vocabulary_of(name).tokenize(text)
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


@pytest.mark.parametrize("name", [*NAMES, case(MODERN)])
def test_every_token_of_the_output_layer_has_a_label(name):
    config, _ = load_config(name)
    for label in map(vocabulary_of(name).label, range(config.vocab_size)):
        assert label.strip() and label.isprintable() and "\ufffd" not in label


@given(ids=st.lists(st.integers(0, 255) | st.integers(0, 50_256), max_size=6))  # bytes come first
def test_labels_do_not_depend_on_what_was_labelled_before(ids):
    byte_of = {char: byte for byte, char in bytes_to_unicode().items()}
    spellings = tokenizer(GPT2.name).convert_ids_to_tokens(ids)
    expected, _ = label_pieces([bytes(map(byte_of.get, spelling)) for spelling in spellings])
    for token in ids:
        vocabulary_of(GPT2.name).label(token)
    assert list(vocabulary_of(GPT2.name).spell(ids).labels) == expected


def test_whitespace_and_pieces_are_visible(gpt, bert):
    assert core.tokenize(gpt, "a b\n\tc ").labels == ("a", "␣b", "↵", "⇥", "c", "␣")
    assert core.tokenize(gpt, "🍕").labels == ("🍕[1/3]", "🍕[2/3]", "🍕[3/3]")
    assert core.tokenize(gpt, "a<|endoftext|>").kinds == ("text", "special")
    assert core.tokenize(bert, "snowing 猫").labels == ("[CLS]", "snow", "…ing", "[UNK]", "[SEP]")
    assert label_pieces([b"\xf0\x9f", b"a"]) == (["‹F0›‹9F›", "a"], [True, False])


@pytest.mark.parametrize("text", ["שלום עולם", "می\u200cروم", "a 🍕\n\tb", "👩\u200d🔬"])
def test_prose_is_the_text_in_whole_characters(gpt, text):
    ids = core.tokenize(gpt, text).ids
    prose = gpt.vocabulary.prose(ids)
    assert len(prose) == len(ids) and "".join(prose) == text


def test_prose_gives_a_character_to_the_token_that_completes_it(gpt):
    ids = core.tokenize(gpt, "🍕!").ids
    assert gpt.vocabulary.prose(ids) == ["", "", "🍕", "!"]
    assert gpt.vocabulary.prose(ids[1:]) == ["‹8D›", "‹95›", "!"]


def test_half_a_character_is_never_written_as_garbage(gpt):
    ids = core.tokenize(gpt, "Hi 🍕").ids
    assert gpt.vocabulary.text(ids) == "Hi 🍕"
    assert gpt.vocabulary.text(ids[:-1]) == "Hi ‹F0›‹9F›‹8D›"


@pytest.mark.parametrize(
    ("name", "context"),
    [case(*pair) for pair in zip(CATALOG, CONTEXTS, strict=True)],
)
def test_the_context_is_exact(name, context):
    vocabulary = vocabulary_of(name)
    for length in context - 1, context:
        assert len(vocabulary.tokenize(text_of(length, name))) == length
    with pytest.raises(core.InputError, match=f"{context + 1:,} tokens long.*at most {context:,}"):
        vocabulary.tokenize(text_of(context + 1, name))


@pytest.mark.slow
@pytest.mark.parametrize("name", [GPT2.name, PYTHIA, BERT.name])
def test_a_full_context_runs(name):
    context = load(name).vocabulary.context
    weights = core.attend(load(name), text_of(context, name)).weights(0, None)
    assert weights.shape == (context, context) and abs(weights.sum(1) - 1).max() < 1e-5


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
