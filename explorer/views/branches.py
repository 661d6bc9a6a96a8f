"""The tree of the continuations that a visitor has tried."""

import math

from markupsafe import Markup

from core.branches import MAX_BRANCHES, Path, ids_of, shared_steps
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import h, join, token
from explorer.ui.words import caption, chance, count, say, verdict
from explorer.views.moment import Moment
from explorer.views.paths import written


def tree(now: Moment, branches: tuple[Path, ...]) -> None:
    advice = caption(
        "Click a bar above, or look a word up, to force it. Click a token here to go back to it "
        "and branch. The last {most} branches are kept.",
        most=MAX_BRANCHES,
    )
    if not branches:
        return ui.show(
            advice, verdict("No steps yet. Take a few, go back, and force another token.")
        )
    ordered = sorted(branches, key=ids_of)
    logs = [_log_probability(now, branch) for branch in ordered]
    start = controls.button("Prompt", "small", steps="")
    depth = min(map(len, ordered))
    early = [_log_probability(now, branch[:depth]) for branch in ordered]
    best = ordered[early.index(max(early))][:depth]
    finding = say("One branch so far. Go back, and force another token to compare.")
    if len(ordered) > 1:
        finding = say(
            "Over {depth}, the model finds “{text}” likeliest of your {branches}, at {chance}.",
            depth=f"the first {count(depth, 'step')}",
            text=now.writer.model.vocabulary.text(ids_of(best)).strip(),
            branches=count(len(ordered), "branch"),
            chance=_odds(max(early)),
        )
    clear = controls.button("Clear the tree", "small", steps="", branches="")
    grown = _subtree(now, dict(zip(ordered, logs, strict=True)), 0)
    return ui.show(advice, h("div.tree", h("div.limb", start, grown)), verdict(finding), clear)


def _log_probability(now: Moment, path: Path) -> float:
    return sum(math.log(max(entry.probability, 1e-45)) for entry in now.writer.entries(path))


def _subtree(now: Moment, branches: dict[Path, float], depth: int) -> Markup:
    """The limbs that leave a fork: each is the run of tokens up to the next fork or its tip."""
    limbs = []
    for first in dict.fromkeys(path[depth].token for path in branches):
        group = {path: log for path, log in branches.items() if path[depth].token == first}
        path = next(iter(group))
        end = min(shared_steps(path, other) for other in group)
        tokens = now.writer.model.vocabulary.spell(ids_of(path))
        entries = now.writer.entries(path)
        chips = [
            token(
                tokens,
                at,
                "selected"
                if ids_of(path[: at + 1]) == ids_of(now.path)
                else "forced" * path[at].forced,
                under=chance(entries[at].probability),
                sets={"steps": written(path[: at + 1])},
            )
            for at in range(depth, end)
        ]
        onward = {other: log for other, log in group.items() if len(other) > end}
        if not onward:
            chips.append(h("span.more", "whole branch: ", _odds(group[path])))
        twigs = _subtree(now, onward, end) if onward else None
        limbs.append(h("div.limb", h("div.chips", chips), twigs))
    return h("div.limbs", limbs)


def _odds(log_probability: float) -> Markup:
    if log_probability > math.log(1e-4):
        return join(chance(math.exp(log_probability)))
    if log_probability > math.log(1e-9):
        return join(f"1 in {float(f'{math.exp(-log_probability):.2g}'):,.0f}")
    return join("1 in 10", h("sup", round(-log_probability / math.log(10))))
