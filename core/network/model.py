"""A loaded model: what every function of `core` is given."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from core.errors import InputError
from core.network.anatomy import Anatomy
from core.text.tokens import Tokens, Vocabulary


@dataclass(frozen=True, eq=False)
class Model:
    """A loaded model. It is safe to share: no function in `core` changes it."""

    title: str
    causal: bool  # it predicts the next token, as GPT does; if not, it fills in blanks
    config: Any  # from transformers
    vocabulary: Vocabulary
    anatomy: Anatomy
    end_ids: frozenset[int]  # the tokens that end a text
    device: torch.device
    body: nn.Module  # token ids to final vectors
    head: nn.Module  # final vectors to logits
    final_norm: nn.Module | None  # the norm after the last block, if there is one

    def __repr__(self) -> str:
        kind = "causal" if self.causal else "masked"
        return f"Model({self.title!r}, {kind}, {self.anatomy.layers} layers, on {self.device})"

    def require_causal(self) -> None:
        """Raise an InputError unless the model predicts the next token."""
        if not self.causal:
            raise InputError(f"{self.title} fills in blanks. It does not predict the next token.")


def tokenize(model: Model, text: str) -> Tokens:
    """The tokens that `model` reads for `text`."""
    return model.vocabulary.tokenize(text)
