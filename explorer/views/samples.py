"""Each page's "Show the code": plain transformers or torch that print the page's own result."""

from dataclasses import dataclass
from typing import Any

from core.catalog import Listing
from core.training import SLOW_RATE


@dataclass(frozen=True)
class Sample:
    source: str
    prints: str  # as the page computed it


_IMPORTS = "import torch\nfrom transformers import {}, AutoTokenizer\n"


def _loading(listing: Listing, text: str, eager: bool = False) -> str:
    auto = "AutoModelForCausalLM" if listing.causal else "AutoModelForMaskedLM"
    options = ', attn_implementation="eager"' * eager
    return f"""{_IMPORTS.format(auto)}
name = {listing.name!r}{"  # the model's folder" * bool(listing.folder)}
tokenizer = AutoTokenizer.from_pretrained(name)
model = {auto}.from_pretrained(name, dtype=torch.float32{options})
torch.set_grad_enabled(False)

ids = tokenizer({text!r}, return_tensors="pt").input_ids  # (1, T)
"""


def attention_row(
    listing: Listing, text: str, layer: int, head: int | None, row: int, weights: Any
) -> Sample:
    source = f"""\
heads = model(ids, output_attentions=True).attentions[{layer}][0]  # (head, query, key)
weights = {"heads.mean(0)" if head is None else f"heads[{head}]"}[{row}]  # what token {row} reads
print(f"largest weight {{weights.max():.3f}}, on later tokens {{weights[{row + 1}:].sum():.3f}}")"""
    prints = f"largest weight {weights.max():.3f}, on later tokens {weights[row + 1 :].sum():.3f}"
    return Sample(_loading(listing, text, eager=True) + source, prints)


def decoding_step(
    listing: Listing, text: str, written: tuple[int, ...], window: int, sampler: Any, draw: Any
) -> Sample:
    warpers = [
        f"TemperatureLogitsWarper({sampler.temperature!r})",
        *[f"TopKLogitsWarper({sampler.top_k})"] * (sampler.top_k > 0),
        *[f"TopPLogitsWarper({sampler.top_p!r})"] * (sampler.top_p < 1),
    ]
    lines = [
        *[f"ids = torch.cat([ids, torch.tensor([{list(written)}])], dim=1)  # steps so far"]
        * bool(written),
        f"logits = model(ids[:, -{window}:]).logits[:, -1]  # (1, V)",
    ]
    if sampler.temperature:
        lines += [f"logits = transformers.{warper}(ids, logits)" for warper in warpers]
    lines.append('print(f"token {logits.argmax()} leads with {logits.softmax(-1).max():.3f}")')
    source = _loading(listing, text) + "\n".join(lines)
    if sampler.temperature:
        source = source.replace("import torch\n", "import torch\nimport transformers\n", 1)
    return Sample(source, f"token {draw.argmax()} leads with {draw.max():.3f}")


def parallel(listing: Listing, text: str, loss: float, hits: int) -> Sample:
    source = """\
logits = model(ids).logits[0, :-1]  # one pass; the last position has no target
targets = ids[0, 1:]  # the same tokens, shifted by one
loss = torch.nn.functional.cross_entropy(logits, targets)
print(f"loss {loss:.2f}, top-1 hits {(logits.argmax(-1) == targets).sum()}")"""
    return Sample(_loading(listing, text) + source, f"loss {loss:.2f}, top-1 hits {hits}")


def next_token(
    listing: Listing, text: str, position: int, token: int, probability: float
) -> Sample:
    source = f"""\
final = model(ids, output_hidden_states=True).hidden_states[-1]  # (1, T, D), after the final norm
logits = model.get_output_embeddings()(final)  # (1, T, V)
probs = logits[0, {position}].softmax(-1)
print(f"token {{probs.argmax()}}, probability {{probs.max():.3f}}")"""
    return Sample(_loading(listing, text) + source, f"token {token}, probability {probability:.3f}")


def parameters(gpt: Listing, bert: Listing, counts: tuple[int, int]) -> Sample:
    source = f"""\
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

gpt = AutoModelForCausalLM.from_pretrained({gpt.name!r})
bert = AutoModelForMaskedLM.from_pretrained({bert.name!r})


def count(model):
    # parameters() yields a tied tensor once, however many layers use it
    return sum(tensor.numel() for tensor in model.parameters())


print(f"GPT {{count(gpt):,}}, BERT {{count(bert):,}}")"""
    return Sample(source, f"GPT {counts[0]:,}, BERT {counts[1]:,}")


def cache_size(listing: Listing, text: str, measured: int, terms: Any, total: int) -> Sample:
    """A real model's cache, measured; then the calculator's sum."""
    products = (" * ".join(str(number) for number, _ in term) for term in terms)
    names = "; ".join(dict.fromkeys(", ".join(label for _, label in term) for term in terms))
    source = f"""\
cache = DynamicCache()
model(ids, cache=cache, use_cache=True)  # fills it: (1, key/value heads, T, head size) a layer
measured = sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)

# The calculator above: {names}
calculated = {" + ".join(products) or 0}
print(f"measured {{measured:,}} bytes, calculated {{calculated:,}} bytes")"""
    loading = _loading(listing, text).replace("AutoTokenizer\n", "AutoTokenizer, DynamicCache\n", 1)
    return Sample(loading + source, f"measured {measured:,} bytes, calculated {total:,} bytes")


def slow_step(word: str, loss: float) -> Sample:
    source = f"""\
import torch
from core.training import Recipe

word = {word!r}
alphabet = sorted(set(word))
ids = torch.tensor([[alphabet.index(char) for char in word]])  # (1, T + 1)
inputs, targets = ids[:, :-1], ids[:, 1:]  # shifted by one

model = Recipe().build(len(alphabet))  # the TinyGPT shown on this page, with seed 0
optimizer = torch.optim.AdamW(model.parameters(), lr={SLOW_RATE})

logits = model(inputs)  # (B, T, V)
loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())
loss.backward()  # how each parameter should change
optimizer.step()  # change it a little
print(f"first loss {{loss:.2f}}")"""
    return Sample(source, f"first loss {loss:.2f}")
