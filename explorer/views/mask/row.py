"""The mask auditor's questioned row: what it reads, in a list and in a sentence."""

import numpy as np
from markupsafe import Markup

from core.network.heads import Array
from core.text.tokens import Tokens
from explorer.ui.markup import NOTHING, h, heading, join, meter, more, token
from explorer.ui.words import chance, count, say, signed, verdict
from explorer.views.audit import Audit

_LISTED = 6


def readout(seen: Audit) -> Markup:
    tokens, row = seen.tokens, seen.row
    values, allowed = (grid[0] for grid in seen.cells([row]))
    readable, blocked = np.flatnonzero(allowed).tolist(), np.flatnonzero(~allowed).tolist()
    if seen.stage == "rule":
        reads = _some(tokens, readable, "past", "May read")
    else:
        reads = _strongest(tokens, readable, values, weighed=seen.stage == "weights")
    answer = NOTHING
    if seen.listing.causal:
        last = row == len(tokens) - 1
        answer = join(
            h("h3", "Must predict, so must not see"),
            h("p", "The next token, which is not written yet.")
            if last
            else token(tokens, row + 1, "future answer"),
        )
    return h(
        "div.readout",
        heading(f"Position {row}: ", token(tokens, row, "selected")),
        h("h3", f"May read {len(readable):,}"),
        reads,
        h("h3", f"{'To be blocked:' if seen.stage == 'scores' else 'Blocked'} {len(blocked):,}"),
        _some(tokens, blocked, "future", "Blocked") if blocked else None,
        answer,
        id=f"{seen.prefix}row-readout",
    )


def _strongest(tokens: Tokens, readable: list[int], values: Array, weighed: bool) -> Markup:
    """The largest weights as bars, or the largest scores, in the order of the text."""
    top = sorted(np.take(readable, np.argsort(-values[readable])[:_LISTED]).tolist())
    listed = [(token(tokens, at, "past"), float(values[at])) for at in top]
    others = len(readable) - len(top)
    if not weighed:
        scores = (meter(label, 0, signed(score), "bare") for label, score in listed)
        return join(scores, more(others, "more, with lower scores"))
    if others:
        listed.append((join(f"{others:,} more"), float(np.delete(values, top).sum())))
    return join(meter(label, weight, chance(weight, len(readable))) for label, weight in listed)


def _some(tokens: Tokens, positions: list[int], style: str, label: str) -> Markup:
    shown = positions[-_LISTED:] if style == "past" else positions[:_LISTED]
    chips = [token(tokens, at, style) for at in shown]
    rest = more(len(positions) - _LISTED)
    return h(
        "div.chips",
        [rest, chips] if style == "past" else [chips, rest],
        role="group",
        aria_label=label,
    )


def finding(seen: Audit) -> Markup:
    values, allowed = (grid[0] for grid in seen.cells([seen.row]))
    size, readable = len(seen.tokens), int(allowed.sum())
    best = int(np.where(allowed | (seen.stage == "scores"), values, -np.inf).argmax())
    shut = size - readable
    templates = {
        "rule": (
            "{reader} may read {some}.",
            " The other {shut:,} come{s} later, and {are} blocked.",
        ),
        "scores": (
            "{reader} scores {all}. The highest score, {score}, goes to {best}.",
            " Nothing is blocked yet.",
        ),
        "masked": (
            "{reader} keeps its scores for {some}.",
            " The mask turns the other {shut:,} into −∞.",
        ),
        "weights": (
            "{reader} reads {some}, most of all {best} ({weight}). The row sums to {total:.2f}.",
            " The other {shut:,} get{s} exactly 0.",
        ),
    }
    always, if_blocked = templates[seen.stage]
    everything = f"all {size:,} tokens" if size > 1 else "the only token"
    sentence = say(
        always + (if_blocked if shut else " Nothing is blocked." * (seen.stage != "weights")),
        reader=token(seen.tokens, seen.row, "selected"),
        best=token(seen.tokens, best),
        some=f"{readable:,} of the {count(size, 'token')}" if shut else everything,
        all=everything,
        shut=shut,
        s="s" * (shut == 1),
        are="is" if shut == 1 else "are",
        score=signed(float(values[best])),
        weight=chance(float(values[best]), readable),
        total=float(values[allowed].sum()),
    )
    return verdict(sentence, id=f"{seen.prefix}row-verdict")
