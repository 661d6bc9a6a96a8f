"""The count of both models' parameters, in plain transformers."""

from core.catalog import Listing
from explorer.views.samples import Sample


def sample(gpt: Listing, bert: Listing, gpt_count: int, bert_count: int) -> Sample:
    source = f"""\
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

gpt = AutoModelForCausalLM.from_pretrained({gpt.name!r})
bert = AutoModelForMaskedLM.from_pretrained({bert.name!r})


def count(model):
    # parameters() yields a tied tensor once, however many layers use it
    return sum(tensor.numel() for tensor in model.parameters())


print(f"GPT {{count(gpt):,}}, BERT {{count(bert):,}}")"""
    return Sample(source, f"GPT {gpt_count:,}, BERT {bert_count:,}")
