"""What the picture of the pass is looking at."""

from dataclasses import dataclass, replace

from core.inside import Trace
from core.network.heads import Array
from core.network.model import Model
from core.predictions import TOP


@dataclass(frozen=True)
class Focus:
    """One token of a recorded pass, in one head of one layer."""

    model: Model
    traced: Trace
    at: int
    layer: int
    head: int

    @property
    def lanes(self) -> list[range]:
        """The positions in each lane. Before the traced ones come the first, and all between."""
        shown = self.traced.positions
        earlier = [range(1), range(1, shown.start)] if shown.start else []
        return earlier + [range(at, at + 1) for at in shown]

    def across(self, position: int) -> float:
        """Where the lane that starts at this position lies, from 0 to 1."""
        starts = [lane.start for lane in self.lanes]
        return (starts.index(position) + 0.5) / len(starts)

    @property
    def label(self) -> str:
        return self.traced.tokens.labels[self.at]

    def neighbours(self) -> list["Focus"]:
        """The same token, one layer or one head away."""
        layers, heads = range(self.model.anatomy.layers), range(self.model.anatomy.heads)
        near = [(self.layer + step, self.head) for step in (-1, 1)]
        near += [(self.layer, self.head + step) for step in (-1, 1)]
        return [replace(self, layer=a, head=b) for a, b in near if a in layers and b in heads]

    def vector(self, name: str) -> Array:
        """The followed token's vector in the chosen layer."""
        return self.traced.vector(name, self.at, self.layer)

    def guesses(self, position: int, count: int = TOP) -> list[tuple[int, str, float]]:
        """The likeliest tokens after a position: id, label and probability."""
        row, found = position - self.traced.positions.start, self.traced.guesses
        pairs = zip(
            found.top_ids[row, :count].tolist(), found.top_probs[row].tolist(), strict=False
        )
        return [(id, self.guess_label(position, id), prob) for id, prob in pairs]

    def guess_label(self, position: int, id: int) -> str:
        """The tokens before a guess may hold the start of its character."""
        before = self.traced.tokens.ids[max(0, position - 2) : position + 1]
        return self.model.vocabulary.spell([*before, id]).labels[-1]
