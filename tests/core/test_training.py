import unicodedata

import numpy as np
import pytest
import torch

import core
from core.corpus import READY_TEXTS, read_corpus, read_text, ready_corpus
from core.sampling import Sampler
from core.tiny.questions import attend_tiny, peeking_head, write
from core.training import Recipe, Run, slow_step

STORIES = ready_corpus("stories")
ACCENTED = (
    "Zoë’s café is “naïve” – it costs €5 in São Paulo.\nA second line, in plain words.\n" * 20
)


def trained(recipe, steps, twins=False, corpus=STORIES):
    run = Run(corpus, recipe, twins)
    while run.steps < steps and not run.finished:
        run.step()
    return run


def test_hello():
    step = slow_step("hello")
    assert step.corpus.spell(step.corpus.ids.tolist()).labels == tuple("hello")
    assert step.logits.shape == (4, 4)
    expected = torch.nn.functional.cross_entropy(
        torch.tensor(step.logits), step.corpus.ids[1:].long()
    )
    assert step.losses(step.before).mean() == pytest.approx(float(expected))
    assert step.losses(step.after).mean() < step.losses(step.before).mean()


@pytest.mark.slow
def test_the_cheater_has_the_lower_loss_and_is_the_worse_model():
    run = trained(Recipe(), 250, twins=True)
    honest, cheater = (learner.reports[-1] for learner in run.learners)
    assert cheater.training_loss < honest.training_loss / 4
    assert cheater.held_out_loss > run.blind_loss > 3 * honest.held_out_loss
    assert honest.sample.count(" the ") >= 2
    masked, open_ = (attend_tiny(x.model, STORIES, run.example()) for x in run.learners)
    assert peeking_head(open_)[2] > 0.6 and peeking_head(masked)[2] == 0
    assert len(write(run.learners[0].model, run.example() * 3, Sampler(), 5)) == 5


@pytest.mark.slow
def test_twins_start_equal_and_one_seed_gives_one_run():
    first, second = (
        learner.model.state_dict() for learner in Run(STORIES, Recipe(), True).learners
    )
    assert all(torch.equal(first[name], second[name]) for name in first)
    once, again, other = (trained(Recipe(seed=s), 10).learners[0].reports for s in (1, 1, 2))
    assert once == again != other


def test_a_copy_goes_on_as_its_run_would_and_leaves_that_unchanged():
    small = Recipe(layers=1, width=8)
    original = trained(small, 3)
    copied = original.copy()
    for _ in range(2):
        copied.step()
    assert original.steps == len(original.learners[0].losses) == 3
    for _ in range(2):
        original.step()
    assert copied.learners[0].losses == original.learners[0].losses


def test_a_pause_leaves_no_trace_in_the_reports():
    paused = Run(STORIES, Recipe(layers=1))
    for _ in range(3):
        paused.step()
        paused.report()
    straight = trained(Recipe(layers=1), 3)
    straight.report()
    assert paused.learners[0].reports == straight.learners[0].reports
    assert [report.step for report in paused.learners[0].reports] == [0, 1, 3]


def test_the_attention_shown_is_the_attention_used():
    model, ids = Recipe(layers=1).build(len(STORIES.alphabet)), STORIES.encode("the cat")
    block, x = model.blocks[0], model.embed(torch.tensor([ids]))
    weights = torch.tensor(attend_tiny(model, STORIES, ids).layers[0].weights(None))
    x1 = x + block.merge((weights @ block.queries_keys_values(x)[2]).transpose(1, 2).flatten(2))
    np.testing.assert_allclose(
        (x1 + block.feed_forward(block.norm_2(x1))).detach(), block(x).detach(), atol=1e-5
    )


def test_trouble_is_explained():
    with pytest.raises(core.InputError, match=r"3 does not divide 64.*1, 2, 4, 8"):
        Recipe(heads=3)
    with pytest.raises(core.InputError, match="width"):
        Recipe(width=10**6)
    assert "diverged" in trained(Recipe(rate=1.0), 100).trouble
    with pytest.raises(core.InputError, match="never held: é 猫"):
        STORIES.encode("the 猫é")


def test_the_shortest_text_trains_at_the_longest_context():
    run = trained(Recipe(context=64), 2, corpus=read_corpus(ACCENTED[:1000]))
    assert np.isfinite(run.learners[0].reports[0].held_out_loss) and len(run.example()) == 64


@pytest.mark.parametrize("name", READY_TEXTS)
def test_ready_texts(name):
    assert len(ready_corpus(name).ids) > 10_000


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_a_file_reads_the_same_however_it_was_saved(encoding, ending):
    saved = ACCENTED.replace("\n", ending) + ending
    saved = (unicodedata.normalize("NFD", saved) if encoding == "utf-8" else saved).encode(encoding)
    assert read_corpus(read_text(saved)).digest == read_corpus(ACCENTED).digest


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", ACCENTED),
        ("mac_roman", ACCENTED),
        ("cp1254", "Dağda yaşayan çocuk İzmir'e gitti. " * 40),
        ("cp1251", "Кошка сидела на ковре и смотрела в окно. " * 40),
    ],
    ids=lambda value: value[:9],
)
def test_an_older_encoding_is_never_guessed(encoding, text):
    with pytest.raises(UnicodeDecodeError):
        read_text(text.encode(encoding))
    assert read_text(text.encode(encoding), encoding) == text


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"too short", "at least 1,000"),
        (b"a" * 2000, "different characters"),
        (b"ab" * 500_001, "over the limit"),
        (b"ab" * 2_500_000, "over the limit"),
        (
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + np.random.default_rng(0).bytes(4000),
            "not a plain text",
        ),
        (b"{\\rtf1\\ansi " + b"Some words. " * 200, "rich text"),
        (b"", "is empty"),
    ],
    ids=["short", "one character", "long", "5 MB", "picture", "RTF", "empty"],
)
def test_unfit_files_are_named(data, reason):
    with pytest.raises(core.InputError, match=reason):
        read_text(data)
