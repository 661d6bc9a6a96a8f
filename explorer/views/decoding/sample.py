"""The decoding page's step, in plain transformers."""

from core.branches import ids_of
from core.catalog import Listing
from core.causes import Influence
from core.sampling import Sampler
from explorer.runtime.writer import Writing
from explorer.views.samples import Sample, loading

# Each of the sampler's settings as transformers names it, in the order that it applies them.
_PROCESSORS = {
    "repetition_penalty": "RepetitionPenaltyLogitsProcessor",
    "temperature": "TemperatureLogitsWarper",
    "top_k": "TopKLogitsWarper",
    "top_p": "TopPLogitsWarper",
    "min_p": "MinPLogitsWarper",
}


def sample(listing: Listing, text: str, writing: Writing) -> Sample:
    sampler = writing.sampler
    names = list(_PROCESSORS) if sampler.temperature else ["repetition_penalty"]
    used = {
        _PROCESSORS[name]: getattr(sampler, name)
        for name in names
        if getattr(sampler, name) != getattr(Sampler, name)
    }
    lines = []
    if writing.path:
        written = list(ids_of(writing.path))
        lines.append(
            f"ids = torch.cat([ids, torch.tensor([{written}])], dim=1)  # the steps so far"
        )
    lines.append(f"ids = ids[:, -{writing.context.window}:]  # the window")
    lines.append("logits = model(ids).logits[:, -1]  # (1, V)")
    lines += [f"logits = {name}({value!r})(ids, logits)" for name, value in used.items()]
    lines.append('print(f"token {logits.argmax()} leads with {logits.softmax(-1).max():.3f}")')

    # Greedy decoding takes the top of these probabilities, which are those at temperature 1.
    shown = (
        sampler
        if sampler.temperature
        else Sampler(1.0, repetition_penalty=sampler.repetition_penalty)
    )
    probs = writing.context.next.draw(shown, 0).probs
    source = loading(listing, text, imports=list(used)) + "\n".join(lines)
    return Sample(source, f"token {probs.argmax()} leads with {probs.max():.3f}")


def cause_sample(listing: Listing, found: Influence) -> Sample:
    run = found.runs[found.strongest]
    source = f"""\
ids = {list(found.tokens.ids)}  # your text so far


def probability(ids):
    return model(torch.tensor([ids])).logits[0, -1].softmax(-1)[{found.token_id}]


without = ids[:{run.start}] + ids[{run.stop}:]  # the part that the guess needs most is deleted
print(f"from {{probability(ids):.3f}} to {{probability(without):.3f}}")"""
    prints = f"from {found.probability:.3f} to {found.without[found.strongest]:.3f}"
    return Sample(loading(listing, None) + source, prints)
