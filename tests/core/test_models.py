import shutil

import numpy as np
import pytest
import torch
import transformers

import core
from core.catalog import BERT, CATALOG, GPT2, full_name
from core.errors import DamagedError, ModelError
from core.loading import hub
from core.loading.loader import choose_device, estimate_bytes
from core.network import forward, kernels
from tests.shared import CAT, FRANCE, PYTHIA, load, plain, plain_pass, tokenizer

LONG = " ".join([CAT, "while rain fell on the old town, and nobody knew why."] * 6)


@pytest.mark.parametrize("name", CATALOG)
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


def test_pythia_is_no_further_from_exact_than_plain_float32_is():
    exact = transformers.AutoModelForCausalLM.from_pretrained(
        hub.fetch_weights(PYTHIA), dtype=torch.float64, attn_implementation="eager"
    )(tokenizer(PYTHIA)(LONG, return_tensors="pt").input_ids, output_attentions=True)
    truth = torch.cat(exact.attentions).detach().numpy()
    theirs = np.abs(torch.cat(plain_pass(PYTHIA, LONG).attentions).numpy() - truth).max()
    ours = np.abs([h.weights(None) for h in core.attend(load(PYTHIA), LONG).layers] - truth).max()
    assert theirs > 1e-3
    assert ours < 3 * theirs


def test_the_hub_gives_a_download_s_size():
    assert hub.download_bytes(PYTHIA) == (hub.fetch_weights(PYTHIA) / hub.WEIGHTS).stat().st_size


def test_short_names_share_the_full_name_s_cache():
    assert full_name("gpt2") == GPT2.name
    assert full_name("someone/gpt2") == "someone/gpt2"


def test_layers_are_packed_where_they_can_be(gpt):
    packed = any(isinstance(module, kernels.PackedLinear) for module in gpt.body.modules())
    assert packed == kernels.can_pack(gpt.device)


def test_plain_layers_serve_other_devices(monkeypatch):
    monkeypatch.setattr(kernels, "can_pack", lambda _: False)
    assert core.predict_all(core.load_model("gpt2"), CAT).loss == pytest.approx(3.4192, abs=1e-4)


def test_an_unknown_device_is_named():
    with pytest.raises(core.InputError, match="abacus"):
        choose_device("abacus")


SMALL = {"vocab_size": 50257, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


def saved(folder, family, **sizes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SMALL | sizes)
    network = transformers.AutoModelForCausalLM.from_config(
        config, attn_implementation="eager"
    ).eval()
    network.save_pretrained(folder)
    tokenizer().save_pretrained(folder)


@pytest.mark.parametrize(
    ("family", "sizes", "reason"),
    [
        (
            "gemma2",
            {"num_key_value_heads": 2, "head_dim": 8, "intermediate_size": 48},
            "more than a scaled product",
        ),
        ("bloom", {}, "cannot be shown truthfully"),
        ("mamba", {"num_attention_heads": None}, "no attention heads"),
    ],
)
def test_what_cannot_be_shown_truthfully_is_refused(tmp_path, family, sizes, reason):
    saved(tmp_path, family, **sizes)
    with pytest.raises(ModelError, match=reason):
        core.load_model(str(tmp_path))


def test_pickled_and_damaged_weights_are_refused_without_a_path(tmp_path):
    saved(tmp_path, "gpt2")
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5_000])
    with pytest.raises(DamagedError) as damaged:
        core.load_model(str(tmp_path))
    shutil.move(weights, tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors") as pickled:
        core.load_model(str(tmp_path))
    assert str(tmp_path) not in f"{damaged.value} {pickled.value}"
