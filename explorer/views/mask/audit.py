"""What the mask auditor is looking at: one model's stage, head and row."""

from dataclasses import dataclass

from core.attention import Attention, attend
from core.catalog import Listing
from core.loading import hub
from core.network.heads import ALL, Array, Rows, mask_rule
from core.text.tokens import Tokens
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import models


@dataclass(frozen=True)
class Audit:
    listing: Listing
    tokens: Tokens
    attention: Attention | None  # None until the model arrives; the bare rule needs none
    stage: str
    prefix: str  # of its settings' names
    row: int
    layer: int = 0
    head: int | None = 0

    @property
    def where(self) -> str:
        head = "mean of its heads" if self.head is None else f"head {self.head}"
        return f"layer {self.layer}, {head}"

    def cells(self, rows: Rows = ALL) -> tuple[Array, Array]:
        """The values at this stage, and which of them the mask allows."""
        if self.attention is None or self.stage == "rule":
            rule = mask_rule(len(self.tokens), self.listing.causal, rows)
            return rule, rule
        values = getattr(self.attention, self.stage)(self.layer, self.head, rows)
        return values, self.attention.allowed(self.layer, rows)


def audit(listing: Listing, text: str, stage: str, prefix: str = "") -> Audit:
    tokens = models.vocabulary(listing).tokenize(text)
    last = len(tokens) - 1
    row = state.number(f"{prefix}row", last // 2, 0, last)
    if stage == "rule" and not hub.is_downloaded(listing.source):
        return Audit(listing, tokens, None, stage, prefix, row)
    attention = jobs.compute(attend, models.model(listing), text)
    return Audit(listing, tokens, attention, stage, prefix, row, *read_head(attention, prefix))


def read_head(attention: Attention, prefix: str = "") -> tuple[int, int | None]:
    layer = state.number(f"{prefix}layer", 0, 0, len(attention) - 1)
    if state.text(f"{prefix}head") == "mean":
        return layer, None
    return layer, state.number(f"{prefix}head", 0, 0, len(attention.layers[0]) - 1)
