"""The real app's script, with no browser: every view on every model, and every kind of bad link."""

import io
import json
import re
from contextlib import redirect_stdout
from html import unescape

import plotly.graph_objects as go
import pytest
import torch

import core
from core.catalog import BERT, CATALOG, GPT2
from core.kv_memory import PRESETS
from core.loading import hub
from explorer.lessons.lesson import SHOWN, STOPS
from explorer.serve.check import Visitor
from explorer.site import PAGES
from tests.shared import AWKWARD, FRANCE, MODERN, PYTHIA, SMOL, text_of

VIEWS = [
    ("", {}),
    *(
        ("mask", {"stage": stage, "mode": "both", "head": head})
        for stage, head in (("scores", "mean"), ("masked", 1), ("weights", 2))
    ),
    ("mask", {"panel": "leak"}),
    *(("mask", {"panel": "break", "break": how}) for how in ("lift", "zero", "bert")),
    (
        "decoding",
        {"steps": "262.f290", "branches": "262.13_f11", "panel": "branches", "word": "Paris"},
    ),
    ("decoding", {"temperature": 1.3, "top_k": 3, "panel": "window"}),
    ("parallel", {"panel": "passes"}),
    ("parallel", {"compare": 1, "panel": "shift"}),
    ("parallel", {"panel": "table"}),
    *(
        ("inside", {"part": part, "layer": 2, "head": 5})
        for part in ("norm", "qkv", "mask", "softmax", "values", "residual", "feed")
    ),
    *(("inside", {"stage": stage}) for stage in ("ids", "embed", "norm", "head", "probs")),
    *(("inside", {"panel": panel}) for panel in ("lens", "position", "shapes")),
    ("bert-vs-gpt", {"panel": "blank"}),
    *(("bert-vs-gpt", {"view": view}) for view in ("ledger", "scaling")),
    ("kv-cache", {"panel": "fill"}),
]
SLOW_VIEWS = [("decoding", {"panel": "temperatures"}), ("kv-cache", {"panel": "race"})]


def visit(page, **settings):
    visitor = Visitor(page, settings)
    visitor.text = unescape(re.sub("<[^>]*>", "", visitor.html))
    assert f"<h1>{PAGES[page].title}</h1>" in visitor.html
    assert "Something went wrong" not in visitor.text
    return visitor


def figures(visitor):
    return [json.loads(unescape(found)) for found in re.findall("figure='([^']*)'", visitor.html)]


@pytest.mark.parametrize("name", CATALOG)
def test_every_view_works_for_every_model(name):
    hub.fetch_weights(name)
    for page, settings in VIEWS + SLOW_VIEWS * (name == PYTHIA):
        if CATALOG[name].causal or "bert" in PAGES[page].models:
            visitor = visit(page, model=name, **settings)
            assert visitor.problems == [], (page, settings)
            assert 'class="verdict"' in visitor.html
            assert not re.search(r"\bnan\b|\bNone\b|\[\[|\*\*|\{\w+\}", visitor.text), (
                page,
                settings,
            )
            for figure in figures(visitor) if name == GPT2.name else ():
                go.Figure(
                    figure["data"], figure["layout"]
                )  # raises on anything Plotly would not draw
                assert figure["table"]["rows"]


@pytest.mark.parametrize("text", AWKWARD.values(), ids=AWKWARD)
def test_awkward_text_breaks_no_experiment(text):
    for page, settings in [view for view in VIEWS if "panel" in view[1]]:
        visitor = visit(page, text=text, **settings)
        assert visitor.problems or 'class="verdict"' in visitor.html
        assert "\ufffd" not in visitor.html


@pytest.mark.parametrize("page", ["", "mask", "decoding", "parallel", "inside"])
def test_text_at_the_edges(page):
    assert visit(page, text="").problems == ["Type a few words to begin."]
    assert "at most 1,024" in visit(page, text=text_of(1025)).problems[0]
    assert "characters long" in visit(page, text="a " * 30_000).problems[0]
    assert visit(page, text=text_of(1024)).problems == []
    assert bool(visit(page, text="Hello").problems) == (page == "parallel")


def test_the_app_holds_its_own_limit_and_each_model_s_context():
    assert visit("parallel", model=PYTHIA, text=text_of(2048)).problems == []
    for name in SMOL, MODERN:
        (problem,) = visit("mask", model=name, text=text_of(2049, name)).problems
        assert "GPT Explorer reads at most 2,048" in problem
    leak = visit("mask", panel="leak", text=text_of(511))
    assert "Nothing leaks" in leak.text and "BERT-base reads at most 512" in leak.problems[0]


@pytest.mark.parametrize(
    ("page", "name", "bad"),
    [
        *(("decoding", "temperature", bad) for bad in ("nan", "-1", "inf", "hot")),
        *(("decoding", "steps", bad) for bad in ("99999", "1..2", "-4", "1." * 300 + "1")),
        ("decoding", "top_k", "-3"),
        ("decoding", "top_p", "1.5"),
        ("decoding", "window", "0"),
        ("decoding", "more", "100000"),
        ("mask", "row", "99"),
        ("mask", "layer", "1e9"),
        ("mask", "model", "someone/not-offered"),
        ("mask", "model", "/etc"),
        ("mask", "panel", "<b>"),
        ("kv-cache", "tokens", "-5"),
        ("train", "updates", "1000000"),
        ("mask", "refused", "<b>"),
        ("", "stop", "nowhere"),
    ],
)
def test_a_malformed_link_falls_back_with_a_note(page, name, bad):
    visitor = visit(page, **{name: bad})
    assert f"“{name}” must be" in visitor.text and visitor.problems == []
    assert name not in visitor.app.query_params


def test_extreme_settings_give_true_sentences():
    assert "1 of 50,257 tokens survives" in visit("decoding", temperature=100, top_p=1e-9).text
    assert "No token is cut" in visit("decoding", temperature=1e-30, top_k=10**6).text
    assert "end-of-text token came" in visit("decoding", steps="262.f50256").text
    assert (
        "The window holds 3 tokens, and 3 fell out" in visit("decoding", window=3, steps=262).text
    )


def test_no_branch_is_recomputed(monkeypatch):
    prompt, branches = (
        "A prompt that no other test has",
        {"steps": "262.11.290", "branches": "262.f13"},
    )
    visit("decoding", text=prompt, **branches)
    visit("decoding", text=prompt, steps="262.f13")
    monkeypatch.setattr("explorer.runtime.writer.Writer.look_ahead", lambda *_: False)
    monkeypatch.setattr("core.network.forward._run", None)
    assert "whole branch" in visit("decoding", text=prompt, panel="branches", **branches).text


def test_verdicts_come_out_either_way():
    assert "Nothing leaks" in visit("mask", panel="leak").text
    assert "nothing could move" in visit("mask", panel="leak", **{"with": "ball"}).text
    assert "Nothing leaks" not in visit("mask", panel="break").text
    assert (
        "from 3.22 to 0.43"
        in visit(
            "mask",
            panel="break",
            model=SMOL,
            text="The cat sat on the mat and looked out the window",
        ).text
    )
    assert "They disagree" in visit("parallel", panel="passes", mask="bidirectional").text
    assert (
        "This layer is local"
        in visit("mask", model=MODERN, stage="weights", layer=1, text=text_of(100)).text
    )


def test_help_shows_only_where_it_applies():
    assert 'class="hint"' not in visit("decoding").html
    assert 'class="hint"' not in visit("mask", model=MODERN).html
    assert "layers are local" in visit("mask", bert=MODERN, mode="both", text=text_of(100)).text
    assert "Click a bar" not in visit("decoding", steps="262.f50256").text
    assert "14 of the 22 layers are local" in visit("mask", model=MODERN, text=text_of(100)).text
    assert "ends with a space" in visit("decoding", text=FRANCE + " ").text
    assert "pieces of a character" in visit("parallel", text=AWKWARD["emoji"]).text
    assert "not in the vocabulary" in visit("mask", model=BERT.name, text=AWKWARD["Japanese"]).text
    assert "first token?" in visit("mask", stage="weights", layer=5, head=1).text
    assert (
        "repeating itself" in visit("decoding", text="I love you and you love me and", more=10).text
    )


@pytest.mark.parametrize("name", PRESETS)
def test_the_calculator_shows_each_preset_to_the_byte(name):
    expected = core.kv_cache_bytes(PRESETS[name].config, 40_000, 3, "float8")
    visitor = visit("kv-cache", preset=name, tokens=40_000, batch=3, dtype="float8")
    assert f"in all: {expected:,} bytes" in visitor.text
    assert ("past this model" in visitor.text) == any(
        x in name for x in ("GPT-", "OPT", "Falcon", "Smol", "Qwen2", "Mistral")
    )


def test_the_calculator_never_guesses():
    for config in (
        "{",
        "[" * 10_000,
        '{"model_type": "llama", "num_hidden_layers": 1000000000}',
        '{"model_type": "bert"}',
    ):
        assert visit("kv-cache", source="config", config=config).problems
    assert visit("kv-cache", source="custom", heads=10, kv_heads=4).problems
    mamba = '{"model_type": "mamba", "num_hidden_layers": 24, "hidden_size": 768}'
    assert "in all: 0 bytes" in visit("kv-cache", source="config", config=mamba).text


@pytest.mark.parametrize(
    ("page", "settings"),
    [
        *(
            (page, {"text": AWKWARD["quotes in code"]})
            for page in ("mask", "decoding", "parallel", "inside", "kv-cache")
        ),
        ("mask", {"model": BERT.name, "layer": 3, "head": "mean", "row": 1}),
        (
            "decoding",
            {
                "model": SMOL,
                "temperature": 0.7,
                "top_k": 9,
                "top_p": 0.8,
                "steps": "260.f11",
                "window": 4,
            },
        ),
        ("inside", {"model": SMOL, "at": 1}),
        ("bert-vs-gpt", {}),
        ("train", {"text": "a'b\"c"}),
    ],
)
def test_each_code_sample_prints_the_page_s_result(page, settings):
    visitor = visit(page, panel="code", **settings)
    with redirect_stdout(io.StringIO()) as printed, torch.enable_grad():
        exec(visitor.app.code[0].value, {})
    assert printed.getvalue().strip() == unescape(re.search("<samp>(.*)</samp>", visitor.html)[1])


RIGHT = (
    "the past some first zero yes fewer 1 same loop set gone lost btd same feed-forward pair new "
    "same masked"
)


@pytest.mark.parametrize(
    ("stop", "right"), list(zip(STOPS.values(), RIGHT.split(), strict=True)), ids=STOPS
)
def test_each_stop_finds_the_right_answer_and_explains_each_wrong_one(stop, right):
    for given, (said, reason) in stop.choices.items():
        visitor = visit(stop.page, stop=stop.id, answers=f"{stop.id}.{given}", **stop.setup)
        assert f"✓ {stop.choices[right][0]}" in visitor.text and visitor.problems == []
        reason = re.sub(r"\[\[|]]", "", reason)
        assert given == right or (f"✗ {said}" in visitor.text and reason and reason in visitor.text)
    assert SHOWN not in stop.choices
