"""The grid, read aloud: its chosen row, its chosen cell, and help with what it shows."""

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from explorer.ui import controls
from explorer.ui.hints import first_token_hint, token_hints
from explorer.ui.markup import h, join
from explorer.ui.words import chance, count, hint, named, say, signed, verdict
from explorer.views.mask.audit import Audit
from explorer.views.mask.settings import FIND_HEAD


def finding(audits: Sequence[Audit]) -> Markup:
    return verdict(*(row_sentence(audit, len(audits) > 1) for audit in audits))


def row_sentence(audit: Audit, brief: bool) -> Markup:
    """A `brief` one names its model, and leaves room for the other's."""
    values, allowed = audit.chosen_row()
    labels, size, readable = audit.tokens.labels, len(audit.tokens), int(allowed.sum())
    best, blocked = int(np.where(allowed, values, -np.inf).argmax()), size - readable
    everything = f"all {size:,} tokens" if size > 1 else "the only token"
    main, detail = _row_templates(audit, blocked)
    sentence = say(
        f"In {{model}}, {main}" if brief else f"The token {main} {detail}",
        model=audit.listing.title,
        reader=named(labels[audit.row]),
        best="itself" if best == audit.row else named(labels[best], "past"),
        next=named(labels[min(audit.row + 1, size - 1)], "future"),
        some=f"{readable:,} of the {size:,} tokens" if blocked else everything,
        others=f"the other {blocked:,}" if blocked > 1 else "the other one",
        blocked=count(blocked, "blocked token"),
        score=signed(float(values[best])),
        weight=chance(float(values[best]), readable),
    )
    return h("span", sentence, id=f"{audit.side.name}-row-sentence")


def _row_templates(audit: Audit, blocked: int) -> tuple[str, str]:
    match audit.stage:
        case "rule":
            if blocked:
                why = "The next one, {next}, is the answer that it must guess, so it is hidden."
            elif audit.listing.causal:
                why = "Nothing comes after it, so there is nothing to hide."
            else:
                why = "BERT has no [[causal]] mask, so every token may read in both directions."
            return "{reader} may read {some}.", why
        case "scores":
            main = "{reader} gives its highest [[score]], {score}, to {best}."
            return main, "It scores {some}, because nothing is blocked yet."
        case "masked":
            change = "The [[mask]] turns {others} into −∞, the lowest score there is."
            return "{reader} keeps its scores for {some}.", (
                change if blocked else "Nothing is blocked in this row."
            )
        case _:
            total = "[[Softmax]] makes the row add up to 100%"
            return "{reader} gives the most [[attention]] to {best}: {weight}.", (
                total + ", with exactly 0 for the {blocked}." if blocked else total + "."
            )


def pair_sentence(audit: Audit) -> Markup:
    """What the chosen cell means, with a way to the head in which it is largest."""
    id, column = f"{audit.side.name}-pair", audit.column
    if column is None:
        invitation = "Click a cell, or use the arrow keys, to see what that pair means."
        return h("p.pair.unchosen", invitation, id=id, role="status")
    values, allowed = audit.chosen_row()
    labels, later = audit.tokens.labels, audit.listing.causal and column > audit.row
    sentence = say(
        "In this cell, " + _pair_template(audit.stage, bool(allowed[column]), later),
        reader=named(labels[audit.row]),
        read="itself"
        if column == audit.row
        else named(labels[column], "past" if allowed[column] else "future"),
        why="comes later in the text" if later else "is too far away for this layer",
        score=signed(float(values[column])),
        weight=chance(float(values[column]), int(allowed.sum())),
    )
    spans = audit.tokens.spans[audit.row], audit.tokens.spans[column]
    find = None
    if not later and audit.attention and all(end > start for start, end in spans):
        action = FIND_HEAD((spans[0][1] - 1, spans[1][1] - 1))
        find = controls.button("Find its strongest head", action, "small")
    return h("p.pair", h("span", sentence), find, id=id, role="status")


def _pair_template(stage: str, allowed: bool, later: bool) -> str:
    if stage == "rule":
        return (
            "{reader} may read {read}." if allowed else "{reader} may not read {read}, which {why}."
        )
    if stage == "weights":
        if allowed:
            return "{reader} gives {read} {weight} of its attention."
        return "{reader} gives exactly 0 to {read}, which {why}."
    if stage == "scores":
        coming = " That token comes later, so the mask will block it." if later else ""
        return "{reader} gives {read} a score of {score}." + coming
    if allowed:
        return "{reader} may read {read}, so its score of {score} stays."
    return "{reader} may not read {read}, which {why}. Its score of {score} becomes −∞."


def hints(audits: Sequence[Audit]) -> Markup:
    found = dict.fromkeys(one for audit in audits for one in _hints(audit))
    return join(found, token_hints(*(audit.tokens for audit in audits)))


def _hints(audit: Audit) -> Iterator[Markup]:
    if audit.attention is None:
        return
    local = audit.attention.local_layers()
    if audit.stage == "rule" and local:
        yield hint(
            "**In {title}, {local} of the {layers} layers are local.** On top of this rule, they "
            "block distant tokens, to save work. Pick a head to see it.",
            title=audit.listing.title,
            local=len(local),
            layers=len(audit.attention),
        )
    elif audit.layer in local:
        yield hint(
            "**This layer is local** in {title}. To save work, it blocks distant tokens.",
            title=audit.listing.title,
        )
    if audit.head is None and audit.stage in ("scores", "masked"):
        yield hint(
            "**These are mean scores.** Each head takes its own [[softmax]], so the mean weights "
            "cannot be worked out from them."
        )
    if audit.stage == "weights" and len(audit.tokens) > 3:
        last_rows, _ = audit.cells([-2, -1])
        if last_rows[:, 0].min() > 0.5:
            yield first_token_hint()
