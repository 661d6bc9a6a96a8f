"""The parallel page's loss, in plain transformers."""

from core.catalog import Listing
from core.predictions import Predictions
from explorer.views.samples import Sample, loading

_SCORING = """\
logits = model(ids).logits[0, :-1]  # one pass; the last position has no target
targets = ids[0, 1:]  # the same tokens, shifted by one
loss = torch.nn.functional.cross_entropy(logits, targets)
print(f"loss {loss:.2f}, top guesses right {(logits.argmax(-1) == targets).sum()}")"""


def sample(listing: Listing, text: str, found: Predictions) -> Sample:
    prints = f"loss {found.loss:.2f}, top guesses right {found.hits(1)}"
    return Sample(loading(listing, text) + _SCORING, prints)
