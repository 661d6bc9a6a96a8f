"""Why this token? Delete each token of the text in turn, and see how far the guess falls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from core.decoding import Context, read, spellings
from core.errors import InputError
from core.network import forward
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.pauses import paced
from core.results import short_repr
from core.text.tokens import Ids, Tokens

_TOKENS_A_BATCH = 512
_TOKENS_REREAD = 4_096  # about what `runs_for` lets an experiment read: 64 texts of 64 tokens
_FEWEST_RUNS = 6


@short_repr
@dataclass(frozen=True, eq=False)
class Influence:
    """How much a guess owes to each run of tokens. By default, each run is one token."""

    token_id: int  # the guess
    probability: float  # its probability after the whole text
    without: Array  # (run,): that probability, with each run deleted in turn
    attention: Array  # (run,): the last token's weight on each, averaged over all heads
    tokens: Tokens
    runs: tuple[range, ...]

    @property
    def falls(self) -> Array:
        """(run,): the share of its probability that the guess loses; 0 where it gains."""
        return np.maximum(1 - self.without / max(self.probability, 1e-45), 0)

    @property
    def strongest(self) -> int:
        """The run that the guess needs most, the last one apart.

        Without the last one, the model is asked to continue a different phrase altogether.
        """
        return int(self.without[:-1].argmin())


def influence(model: Model, text: str, word: str | None = None) -> Influence:
    """Delete each token of `text` in turn, and follow `word`, or by default the top guess.

    This takes a pass for each token, so its time grows with the square of the text's length.
    """
    context = read(model, tokenize(model, text).ids)
    token = spellings(model, context, word)[0].ids[0] if word else int(context.next.order[0])
    return influence_on(
        model, context, token, [range(at, at + 1) for at in range(len(context.ids))]
    )


def influence_on(model: Model, context: Context, token: int, runs: Sequence[range]) -> Influence:
    """The same for the `token` id after a `context`, deleting `runs` of its window's tokens."""
    ids = context.next.ids
    if len(runs) < 2:
        raise InputError("This needs at least two tokens, so that one can be deleted.")
    probability, tokens = float(context.next.probs[token]), model.vocabulary.spell(ids)
    weights = context.attended.mean(0)
    attention = np.array([weights[run.start : run.stop].sum() for run in runs])

    def result(without: Array) -> Influence:
        return Influence(token, probability, without, attention, tokens, tuple(runs))

    return result(probability_without(model, ids, token, runs, result))


def probability_without(
    model: Model,
    ids: Ids,
    token: int,
    runs: Sequence[range],
    partial: Callable[[Array], object] = np.asarray,
) -> Array:
    """(run,): the probability that the `token` id follows `ids`, with each of `runs` deleted.

    On the way, it reports what `partial` makes of the probabilities so far.
    """
    texts = [ids[: run.start] + ids[run.stop :] for run in runs]
    probs = np.full(len(runs), np.nan, np.float32)
    for rows in paced(_batches(texts), lambda: partial(probs.copy())):
        last = forward.run_batch(model, [texts[row] for row in rows])[:, -1]  # (text, width)
        probs[rows] = array(forward.logits(model, last).softmax(-1)[:, token])
    return probs


def _batches(texts: Sequence[Ids]) -> list[list[int]]:
    """The indices of the `texts` that share each pass. Only those of one length can."""
    order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
    batches = []
    for length, alike in groupby(order, key=lambda at: len(texts[at])):
        rows, size = list(alike), max(1, _TOKENS_A_BATCH // length)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches


def runs_for(model: Model, ids: Ids) -> tuple[range, ...]:
    """Runs that cover `ids`, few enough to try in seconds: tokens, words or longer spans."""
    most = max(_FEWEST_RUNS, _TOKENS_REREAD // len(ids))
    starts = list(range(len(ids)))
    if len(starts) > most:
        pieces = model.vocabulary.prose(ids)
        words = [at for at in starts if at == 0 or pieces[at][:1].isspace()]
        starts = words if len(words) >= _FEWEST_RUNS else starts  # some scripts have no spaces
    if len(starts) > most:
        starts = [starts[n * len(starts) // most] for n in range(most)]
    return tuple(range(start, end) for start, end in pairwise([*starts, len(ids)]))
