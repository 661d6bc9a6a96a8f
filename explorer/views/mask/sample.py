"""The mask page's chosen row, in plain transformers."""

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
