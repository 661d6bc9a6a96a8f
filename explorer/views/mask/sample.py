"""The mask page's chosen row, and a head's job, in plain transformers."""

from core.catalog import Listing
from core.head_jobs import PATTERN_TOKENS, Copying, HeadId
from core.text.tokens import Ids
from explorer.views.mask.audit import Audit
from explorer.views.samples import Sample, loading


def sample(audit: Audit, text: str) -> Sample:
    """`audit` is at the stage of weights."""
    row, (weights, _) = audit.row, audit.chosen_row()
    grid = "heads.mean(0)" if audit.head is None else f"heads[{audit.head}]"
    source = f"""\
heads = model(ids, output_attentions=True).attentions[{audit.layer}][0]  # (head, query, key)
weights = {grid}[{row}]  # what token {row} reads
print(f"largest weight {{weights.max():.3f}}, on later tokens {{weights[{row + 1}:].sum():.3f}}")"""
    prints = f"largest weight {weights.max():.3f}, on later tokens {weights[row + 1 :].sum():.3f}"
    return Sample(loading(audit.listing, text, eager=True) + source, prints)


def heads_sample(
    listing: Listing, ids: Ids, head: HeadId, induction: float, copying: Copying
) -> Sample:
    """One head's `induction` score on the pattern `ids`, and the model's `copying` without it."""
    layer, number = head
    source = f"""\
ids = torch.tensor([{list(ids)}])  # a start token, and {PATTERN_TOKENS} random tokens twice
second = torch.arange({PATTERN_TOKENS + 1}, {len(ids)})
weights = model(ids, output_attentions=True).attentions[{layer}][0, {number}]  # (query, key)
induction = weights[second, second - {PATTERN_TOKENS - 1}].mean()  # on what came next last time


def switch_off(module, inputs):  # the heads' outputs lie side by side
    inputs[0].view(1, len(ids[0]), model.config.num_attention_heads, -1)[:, :, {number}] = 0


attention = [m for m in model.modules() if type(m).__name__.endswith("Attention")][{layer}]
for name, part in attention.named_children():
    if name in ("c_proj", "o_proj", "out_proj", "dense"):  # the matrix that joins the heads
        part.register_forward_pre_hook(switch_off)
logits = model(ids).logits[0, second[:-1]]
loss = torch.nn.functional.cross_entropy(logits, ids[0, second[1:]])
print(f"induction {{induction:.2f}}, loss without this head {{loss:.2f}}")"""
    prints = f"induction {induction:.2f}, loss without this head {copying.loss:.2f}"
    return Sample(loading(listing, None, eager=True) + source, prints)
