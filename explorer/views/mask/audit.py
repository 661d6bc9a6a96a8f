"""What the page is looking at in one model: a stage, a head, a row and perhaps one cell."""

from dataclasses import dataclass

from core.attention import Attention
from core.catalog import Listing
from core.network.heads import ALL, Array, Rows, mask_rule
from core.text.tokens import Tokens
from explorer.views.mask.settings import Side


@dataclass(frozen=True)
class Audit:
    side: Side
    listing: Listing
    tokens: Tokens
    attention: Attention | None  # None until the model arrives; the bare rule needs none
    stage: str
    row: int = 0
    column: int | None = None
    layer: int = 0
    head: int | None = 0

    def cells(self, rows: Rows = ALL) -> tuple[Array, Array]:
        """The scores or weights, and which of them are not blocked at this stage: (query, key)."""
        if self.attention is None or self.stage == "rule":
            rule = mask_rule(len(self.tokens), self.listing.causal, rows)
            return rule, rule
        allowed = self.attention.allowed(self.layer, rows)
        if self.stage == "weights":
            return self.attention.weights(self.layer, self.head, rows), allowed
        scores = self.attention.scores(self.layer, self.head, rows)
        return scores, allowed | (self.stage == "scores")

    def chosen_row(self) -> tuple[Array, Array]:
        """The same for the chosen row alone: (key,)."""
        values, allowed = self.cells([self.row])
        return values[0], allowed[0]


def head_name(layer: int, head: int | None) -> str:
    return f"layer {layer}, mean of its heads" if head is None else f"layer {layer}, head {head}"
