"""`explorer.plot` draws core's results with their own numbers, and results print briefly."""

import html
import subprocess
import sys

import numpy as np
import pytest
from plotly.graph_objects import Figure

import core
from core import blanks, decoding_checks, inside, leaks, parallel_checks, training
from core.catalog import BERT, GPT2
from core.corpus import Corpus
from core.kv_memory import cache_layout
from core.results import LONGEST_REPR
from explorer import plot
from tests.shared import CAT, FRANCE, ROBOT, ROOT, load, plain_pass, text_of


@pytest.fixture(scope="module")
def results():
    gpt, bert = load(GPT2.name), load(BERT.name)
    traced = inside.trace(gpt, ROBOT)
    steps = list(core.decode(gpt, ROBOT, 2, temperature=0.8, top_k=3))
    run = training.Run(Corpus.of(f"{ROBOT}. " * 40), training.Recipe(1, 1, 8, 8), twins=True)
    run.step()
    return {
        "attend": core.attend(gpt, ROBOT),
        "predict_all": core.predict_all(gpt, ROBOT),
        "step": steps[0],
        "steps": steps,
        "leak_test": leaks.leak_test(gpt, ROBOT, 4, "red"),
        "trace": traced,
        "logit_lens": inside.logit_lens(gpt, traced),
        "shrink_window": decoding_checks.shrink_window(gpt, ROBOT),
        "fill_cache": decoding_checks.fill_cache(gpt, ROBOT, 2),
        "race_cache": decoding_checks.race_cache(gpt, ROBOT, 2),
        "prefix_check": parallel_checks.prefix_check(gpt, ROBOT),
        "fill_blank": blanks.fill_blank(bert, ROBOT, 4, 9),
        "Run": run,
    }


def grid_of(figure):
    return np.array(next(figure.select_traces({"name": "grid"})).z, dtype=float)


def test_attention_is_that_of_transformers(results):
    figure = plot(results["attend"], layer=4, head=11)
    expected = plain_pass(GPT2.name, ROBOT).attentions[4][0, 11].numpy()
    assert np.array_equal(np.isnan(grid_of(figure)), expected == 0)
    assert np.nan_to_num(grid_of(figure)) == pytest.approx(expected, abs=1e-4)
    assert list(figure.layout.yaxis.ticktext) == ROBOT.split()

    scores = grid_of(plot(results["attend"], layer=4, head=None, stage="scores"))
    assert scores == pytest.approx(results["attend"].scores(4, None), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "axis", "numbers"),
    [
        ("predict_all", "y", lambda found: np.exp(found.log_probs)),
        ("steps", "y", lambda found: [s.context.next.probs[s.token_id] for s in found]),
        ("leak_test", "x", lambda found: found.moved),
        ("logit_lens", "z", lambda found: found.top_probs),
        ("shrink_window", "y", lambda found: found.probs),
        ("fill_cache", "z", lambda found: found.key_lengths / found.key_lengths.max(1)[:, None]),
        ("race_cache", "y", lambda found: 1e3 * np.array(found.uncached_seconds)),
        ("prefix_check", "y", lambda found: found.gaps),
        ("Run", "y", lambda found: [found.learners[0].reports[-1].training_loss]),
    ],
)
def test_a_figure_holds_its_result_s_numbers_and_text(results, gpt, name, axis, numbers):
    options = {"model": gpt, "traced": results["trace"]} if name == "logit_lens" else {}
    figure = plot(results[name], **options)
    assert isinstance(figure, Figure) and "var(--" not in figure.to_json()
    assert figure.layout.title.subtitle.text.startswith(ROBOT)
    assert np.array(figure.data[0][axis]) == pytest.approx(numbers(results[name]), rel=1e-3)


def test_guesses_are_named_and_drawn_for_one_width(results, gpt, bert):
    bars, numbers = (figure := plot(next(core.decode(gpt, FRANCE)))).data
    assert figure.layout.yaxis.ticktext[4] == "Paris" and numbers.text[4] == "3.2%"
    assert bars.x[4] / bars.x[0] == pytest.approx(0.0322 / 0.0846, abs=0.01)

    figure = plot(results["fill_blank"], model=bert)
    assert figure.layout.yaxis.ticktext[0] == "man" and figure.layout.yaxis.ticktext[-1] == "robot"
    typed = plot(blanks.fill_blank(bert, "The capital of France is ___.", 25, 28), model=bert)
    assert typed.layout.yaxis.ticktext[0] == "paris" and "the blank" in typed.layout.title.text


def test_a_text_stays_text(gpt, bert):
    text = "var(--ink) <b>1990</b> & 猫 unaffable…"
    for model, shown in ((gpt, text), (bert, text.replace("猫", "[UNK]"))):
        title = plot(core.attend(model, text)).layout.title.subtitle.text
        assert title == html.escape(shown)
    long = plot(core.attend(gpt, f"{CAT}{text_of(90)}"))
    assert len(long.layout.title.subtitle.text) < 100 and len(grid_of(long)) <= 80


def test_what_cannot_be_drawn_gets_a_reason(results):
    for result, options, reason in (
        (ROBOT, {}, "this str. It takes .* attend, predict_all"),
        ([], {}, "this list"),
        ([results["step"], 1], {}, "this list"),
        (results["attend"], {"layer": 12}, "from 0 to 11"),
        (results["attend"], {"stage": "soft"}, "scores, masked, weights"),
        (results["attend"], {"row": 1}, "takes layer=, head=, stage="),
        (results["step"], {"layer": 1}, "takes no options"),
        (results["fill_blank"], {}, "takes model="),
    ):
        with pytest.raises(core.InputError, match=reason):
            plot(result, **options)


def parts_of(result):
    """A result, and every public object of core's that it holds, other than a network."""
    if isinstance(result, list | tuple):
        return [part for item in result[:2] for part in parts_of(item)]
    kind = type(result)
    if not kind.__module__.startswith("core.") or kind.__name__[0] == "_" or callable(result):
        return []
    fields = getattr(result, "__dict__", {})
    held = [value for name, value in fields.items() if not name.startswith("_")]
    return [result, *(part for value in held for part in parts_of(value))]


def test_every_result_prints_in_a_line_or_two(results, gpt):
    text = text_of(64)
    others = [
        gpt,
        core.tokenize(gpt, text_of(1000)),
        core.attend(gpt, text),
        core.predict_all(gpt, text),
        core.influence(gpt, FRANCE),
        parallel_checks.shift_check(gpt, text),
        training.slow_step("hello"),
        cache_layout(gpt.config.to_dict()),
    ]
    printed = [repr(part) for found in [*results.values(), *others] for part in parts_of(found)]
    assert len(printed) > 40
    assert [line[:80] for line in printed if len(line) > LONGEST_REPR or "\n" in line] == []


@pytest.mark.slow
def test_imports_stay_light():
    script = (
        "import sys, explorer; assert 'torch' not in sys.modules;"
        "from explorer import plot; assert 'streamlit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
