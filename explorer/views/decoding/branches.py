"""The tree of the continuations that a visitor has tried, and the log of the current one."""

import math
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from core.branches import Entry, Move, Path, ids_of, likeliest_start, log_probability, shared_steps
from explorer.runtime.writer import Writing
from explorer.ui.controls import button
from explorer.ui.markup import columns, h, heading, join, picture, table, token
from explorer.ui.words import as_words, caption, chance, count, say, verdict
from explorer.views.decoding.settings import BRANCHES, FORCE, GO_TO, STEPS

Logs = Mapping[Path, Sequence[Entry]]
_OFFERED = 6


def tree(writing: Writing, logs: Logs) -> Markup:
    """Every branch in `logs`, with the point that `writing` has reached marked."""
    ordered = {path: logs[path] for path in sorted(logs, key=ids_of)}
    start = button("Your text", GO_TO(()), "small", aria_pressed=str(not writing.path).lower())
    clear = button("Clear the tree", STEPS.reset() | BRANCHES.reset(), "small")
    grown = [
        heading("The branches that you tried", clear if logs else None),
        caption("Click a token to go back to it. Under each is its probability."),
        h("div.tree", h("div.limb", start, _subtree(writing, ordered, 0))),
        _forks(writing),
    ]
    steps = [heading("This branch, step by step"), _log(writing)]
    return join(picture(columns(grown, steps, style="aside")), _finding(writing, ordered))


def _forks(writing: Writing) -> Markup | None:
    if writing.ended:
        return None
    prediction = writing.context.next
    top = prediction.order[:_OFFERED].tolist()
    buttons = (
        button([word, " ", h("small", chance(float(prediction.probs[id])))], FORCE((Move(id),)))
        for id, word in zip(top, as_words([writing.label(id) for id in top]), strict=True)
    )
    return join(heading("Go on from the marked point with"), h("div.toolbar.forks", buttons))


def _finding(writing: Writing, logs: Logs) -> Markup:
    if not logs:
        return verdict("Each token could have been another one. Choose one to start a branch.")
    if len(logs) == 1:
        return verdict("That is one branch. Go back to an earlier point, and choose differently.")
    best, log = likeliest_start(logs)
    template = "Of your {branches}, the model finds the start “{text}” likeliest, at {odds}."
    text = writing.model.vocabulary.text(ids_of(best)).strip()
    return verdict(
        say(template, branches=count(len(logs), "branch"), text=h("b", text), odds=_odds(log))
    )


def _subtree(writing: Writing, logs: Logs, depth: int) -> Markup:
    """The limbs that leave a fork: each is the run of tokens up to the next fork or its tip."""
    limbs, left = [], dict(logs)
    while left:
        path = next(iter(left))
        group = {
            other: left.pop(other) for other in list(left) if shared_steps(path, other) > depth
        }
        end = min(shared_steps(path, other) for other in group)
        chips = _chips(writing, path, group[path], range(depth, end))
        onward = {other: log for other, log in group.items() if len(other) > end}
        if not onward:
            chips.append(h("span.more", "whole branch: ", _odds(log_probability(group[path]))))
        twigs = _subtree(writing, onward, end) if onward else None
        limbs.append(h("div.limb", h("div.chips", chips), twigs))
    return h("div.limbs", limbs)


def _chips(writing: Writing, path: Path, log: Sequence[Entry], steps: range) -> list[Markup]:
    tokens, chips = writing.model.vocabulary.spell(ids_of(path)), []
    for at in steps:
        style = "forced" if path[at].forced else ""
        if shared_steps(path, writing.path) == len(writing.path) == at + 1:
            style = "selected"
        share = chance(log[at].probability)
        chips.append(token(tokens, at, style, under=share, action=GO_TO(path[: at + 1])))
    return chips


def _log(writing: Writing) -> Markup:
    tokens = writing.model.vocabulary.spell(writing.context.ids)
    start = len(tokens) - len(writing.path)
    rows = (
        [
            step + 1,
            token(tokens, start + step),
            chance(entry.probability),
            f"{entry.rank:,}",
            "you" if move.forced else "the model",
        ]
        for step, (move, entry) in enumerate(zip(writing.path, writing.log, strict=True))
    )
    return table(
        "Log of all steps", ["Step", "Token", "Probability", "Rank", "Chosen by"], rows, "log"
    )


def _odds(log: float) -> Markup:
    """A probability that may be far too small for a percentage, from its natural log."""
    if log > math.log(1e-4):
        return join(chance(math.exp(log)))
    if log > math.log(1e-9):
        rounded = float(f"{math.exp(-log):.2g}")
        return join(f"1 in {rounded:,.0f}")
    return join("1 in 10", h("sup", round(-log / math.log(10))))
