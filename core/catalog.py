"""The models on offer, as data. Importing this needs no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Listing:
    """A model that can be asked for by `name`, and is read from `source`: a hub id or a folder."""

    name: str
    title: str
    causal: bool
    download_bytes: int | None = None
    folder: str | None = None
    base: "Listing | None" = None  # for a chat model: the one that it was fine-tuned from

    @property
    def source(self) -> str:
        """Where the model's files are: its folder, or else its id on the hub."""
        return self.folder or self.name


GPT2 = Listing("openai-community/gpt2", "GPT-2 small", True, 549_465_338)
BERT = Listing("google-bert/bert-base-uncased", "BERT-base", False, 440_920_544)
SMOL = Listing("HuggingFaceTB/SmolLM2-135M", "SmolLM2-135M", True, 271_174_508)
CHAT = Listing(f"{SMOL.name}-Instruct", "SmolLM2-135M-Instruct", True, 271_174_616, base=SMOL)

CATALOG = {
    listing.name: listing
    for listing in (
        GPT2,
        Listing("openai-community/gpt2-medium", "GPT-2 medium", True, 1_521_345_182),
        Listing("distilbert/distilgpt2", "DistilGPT2", True, 354_184_677),
        SMOL,
        CHAT,
        Listing("EleutherAI/pythia-70m", "Pythia-70m", True, 168_148_720),
        BERT,
        Listing("answerdotai/ModernBERT-base", "ModernBERT-base", False, 600_794_792),
    )
}


def full_name(name: str) -> str:
    """The full hub id for a catalogue model's short `name`, such as "gpt2". Others stay the same.

    The hub caches "gpt2" and "openai-community/gpt2" apart, and would download the model twice.
    """
    return next((full for full in CATALOG if full.partition("/")[2] == name), name)
