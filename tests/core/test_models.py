import platform
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

import core
from core.catalog import BERT, CATALOG, GPT2, full_name
from core.loading import hub
from core.loading.loader import choose_device, estimate_bytes
from core.network import forward, kernels
from tests.shared import (
    CAT,
    FRANCE,
    MODERN,
    PYTHIA,
    SMOL,
    cases,
    load,
    plain,
    plain_pass,
    tokenizer,
)
from tests.tiny_models import save_tiny

REUSED = GPT2.name, BERT.name, SMOL, PYTHIA, MODERN  # these go last, and so stay loaded
LONG = " ".join([CAT, "while rain fell on the old town, and nobody knew why."] * 6)


@pytest.mark.parametrize("name", cases(*sorted(CATALOG, key=REUSED.__contains__)))
def test_each_model_agrees_with_plain_transformers(name):
    model, oracle = load(name), plain(name)
    # Pythia's scores are so large that plain float32 is itself this far from float64.
    tolerance = {GPT2.name: 1e-4, BERT.name: 1e-4, PYTHIA: 0.03}.get(name, 5e-4)
    for text in CAT, LONG:  # the long one is past ModernBERT's local window
        run, expected = core.attend(model, text), plain_pass(name, text)
        assert list(run.tokens.ids) == tokenizer(name)(text).input_ids
        for heads, weights in zip(run.layers, expected.attentions, strict=True):
            np.testing.assert_allclose(heads.weights(None), weights[0], atol=tolerance, rtol=0)
        np.testing.assert_allclose(
            run.weights(3, 4), expected.attentions[3][0, 4], atol=tolerance, rtol=0
        )
        probs = forward.logits(model, run.vectors).softmax(-1).cpu()
        np.testing.assert_allclose(probs, expected.logits[0].softmax(-1), atol=tolerance, rtol=0)

    ledger = model.anatomy.ledger
    assert [entry.predicted for entry in ledger] == [entry.counted for entry in ledger]
    assert sum(entry.counted for entry in ledger) == oracle.num_parameters()
    assert estimate_bytes(name) >= 4 * oracle.num_parameters()
    assert sum(f.stat().st_size for f in hub.fetch_weights(name).iterdir()) == pytest.approx(
        CATALOG[name].download_bytes, rel=0.02
    )
    if model.causal:
        ids = tokenizer(name)(FRANCE, return_tensors="pt").input_ids
        written = oracle.generate(ids, max_new_tokens=8, do_sample=False)[0, ids.shape[1] :]
        assert [step.token_id for step in core.decode(model, FRANCE)] == written.tolist()
        if "medium" in name or "Instruct" in name:
            assert model.vocabulary.text(written[:1].tolist()) == " Paris"


@pytest.mark.slow
def test_pythia_is_no_further_from_exact_than_plain_float32_is():
    exact = transformers.AutoModelForCausalLM.from_pretrained(
        hub.fetch_weights(PYTHIA), dtype=torch.float64, attn_implementation="eager"
    )(tokenizer(PYTHIA)(LONG, return_tensors="pt").input_ids, output_attentions=True)
    truth = torch.cat(exact.attentions).detach().numpy()
    theirs = np.abs(torch.cat(plain_pass(PYTHIA, LONG).attentions).numpy() - truth).max()
    ours = np.abs([h.weights(None) for h in core.attend(load(PYTHIA), LONG).layers] - truth).max()
    assert theirs > 1e-3
    assert ours < 3 * theirs


@pytest.mark.slow
def test_the_hub_gives_a_download_s_size():
    assert (
        hub.download_bytes(GPT2.name) == (hub.fetch_weights(GPT2.name) / hub.WEIGHTS).stat().st_size
    )


def test_short_names_share_the_full_name_s_cache():
    assert full_name("gpt2") == GPT2.name
    assert full_name("someone/gpt2") == "someone/gpt2"


def is_packed(model):
    return any(isinstance(module, kernels.PackedLinear) for module in model.body.modules())


def test_layers_are_packed_on_x86(gpt):
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    assert is_packed(gpt) == (x86 and gpt.device.type == "cpu")


@pytest.mark.parametrize("kept", [[], ["_reorder_linear_weight"], ["_linear_pointwise"]])
def test_plain_layers_serve_where_a_private_operator_is_missing(tmp_path, monkeypatch, kept):
    network = save_tiny(tmp_path, "gpt2")
    operators = {name: getattr(torch.ops.mkldnn, name, None) for name in kept}
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**operators))
    model = core.load_model(str(tmp_path))
    ids = torch.tensor([core.tokenize(model, CAT).ids])
    assert not is_packed(model)
    expected = float(network(ids, labels=ids).loss)
    assert core.predict_all(model, CAT).loss == pytest.approx(expected, 1e-6)


@pytest.mark.parametrize("cuda", [False, True])
def test_the_default_device_is_cuda_or_the_cpu_and_never_apple_s(monkeypatch, cuda):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 1)
    assert choose_device().type == ("cuda" if cuda else "cpu")
    assert choose_device("mps").type == "mps"


@pytest.mark.parametrize("name", ["abacus", "cuda:99", "meta"])
def test_an_unknown_device_is_named(name):
    with pytest.raises(core.InputError, match=name):
        choose_device(name)
