import json
import random
from functools import cache

import pytest
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from core.catalog import BERT, CATALOG, GPT2
from core.loading.loader import load_vocabulary
from core.text.merges import LONGEST_REPLAY, replay, split
from core.text.tokens import Vocabulary
from tests.shared import AWKWARD, CAT, cases, tokenizer

vocabulary = cache(load_vocabulary)
PARTS = [
    *" ".join([CAT, *AWKWARD.values()]).split(),
    *("Unbelievably", "naïve", "İstanbul", "한국어", "κοιμάται", "सो", "[UNK]", "a\u200bb", "≠"),
    *("a" * 7, "=" * 70, "x" * 101, "1234567", "\n\n", " " * 9, "\x04", "e\u0301"),
]


def seeded_texts(count):
    rng = random.Random(0)
    for _ in range(count):
        yield "A " + "".join(rng.choice(["", " "]) + rng.choice(PARTS) for _ in range(6))


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("strawberry", ("st", "raw", "berry")),
        (" strawberry", ("␣strawberry",)),
        ("1234567", ("123", "45", "67")),
    ],
)
def test_gpt_2_s_known_splits(text, labels):
    found = replay(split(vocabulary(GPT2.name), text), 0)
    assert len(found.stages[0].pieces) == len(text) and found.stages[-1].pieces.labels == labels


@pytest.mark.parametrize("name", cases(*CATALOG))
def test_every_replay_ends_in_the_tokenizer_s_own_tokens(name):
    plain = tokenizer(name)
    merges = json.loads(plain.backend_tokenizer.to_str())["model"].get("merges")
    for text in seeded_texts(25):
        found, ids = split(vocabulary(name), text), tuple(plain(text).input_ids)
        assert found.tokens.ids == ids
        for at in range(0, len(ids), 2):
            steps = replay(found, at)
            assert at in steps.replayed and steps.method != "other", (text, at)
            if not steps.stages:
                assert ids[at] in plain.added_tokens_decoder
                continue
            assert steps.stages[-1].pieces.ids == ids[steps.replayed.start : steps.replayed.stop]
            for before, after in zip(
                steps.stages, steps.stages[1:] if merges else (), strict=False
            ):
                pair = before.pieces.ids[after.made : after.made + 2]
                assert plain.convert_ids_to_tokens(pair) == merges[after.rank - 1]


def test_wordpiece_takes_the_longest_match_or_gives_the_word_up():
    found = split(vocabulary(BERT.name), "Tokenization a🍕")
    assert [stage.rest for stage in replay(found, 1).stages] == ["tokenization", "ization", ""]
    assert [s.pieces.labels for s in replay(found, 3).stages] == [(), ("a",), ("[UNK]",)]
    assert replay(found, 0).method == "added"


def test_a_word_longer_than_the_context_is_counted_and_replayed_in_part():
    found = split(vocabulary(GPT2.name), "ab" * 20_000)
    steps = replay(found, 5_000)
    assert len(steps.word) == len(found.tokens) > 1024
    assert len(steps.stages[0].pieces) == LONGEST_REPLAY and len(repr(found) + repr(steps)) < 400


def custom(model, pre_tokenizer, decoder):
    backend = Tokenizer(model)
    backend.pre_tokenizer, backend.decoder = pre_tokenizer, decoder
    return Vocabulary("Custom", transformers.PreTrainedTokenizerFast(tokenizer_object=backend), 9)


def test_a_tokenizer_of_another_kind_is_not_replayed():
    pieces = [("▁", -1.0), ("a", -1.0), ("▁ab", -1.0)]
    unigram = custom(models.Unigram(pieces), pre_tokenizers.Metaspace(), decoders.Metaspace())
    found = replay(split(unigram, "aba"), 0)
    assert (found.method, found.stages) == ("other", ())


def test_a_word_that_is_looked_up_whole_gets_no_merges():
    model = models.BPE({"a": 0, "b": 1, "ab": 2}, [], ignore_merges=True)
    whole = custom(model, pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel())
    assert replay(split(whole, "ab"), 0).method == "listed"
