"""What the code samples share. Each is plain transformers, and prints its page's result."""

from collections.abc import Sequence
from typing import NamedTuple

from core.catalog import Listing


class Sample(NamedTuple):
    source: str
    prints: str  # as the page computed it


def loading(
    listing: Listing, text: str | None, eager: bool = False, imports: Sequence[str] = ()
) -> str:
    """Code that loads `model`, and turns any text into `ids`. `eager` attention gives weights."""
    auto = "AutoModelForCausalLM" if listing.causal else "AutoModelForMaskedLM"
    options = ', attn_implementation="eager"' if eager else ""
    remark = "  # the model's folder" if listing.folder else ""
    ids = (
        ""
        if text is None
        else f'ids = tokenizer({text!r}, return_tensors="pt").input_ids  # (1, T)\n'
    )
    return f"""\
import torch
from transformers import {", ".join([auto, "AutoTokenizer", *imports])}

name = {listing.name!r}{remark}
tokenizer = AutoTokenizer.from_pretrained(name)
model = {auto}.from_pretrained(name, dtype=torch.float32{options})
torch.set_grad_enabled(False)

{ids}"""
