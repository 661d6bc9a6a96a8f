"""The inside page's experiments: the logit lens, one word at two positions, and shapes."""

from math import prod

from core.inside import at_two_positions, likeness, logit_lens, shapes
from explorer.figures.chart import chart
from explorer.figures.heatmaps import token_heatmap, vectors
from explorer.runtime import jobs
from explorer.runtime.worker import Rank
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import chip, h, table, token
from explorer.ui.words import caption, say, shape, verdict
from explorer.views.inside import Following


def lens(seen: Following) -> None:
    model, traced = seen.model, seen.traced
    found = jobs.compute(logit_lens, model, traced)
    cells = [[model.vocabulary.label(guess) for guess in row] for row in found.top_ids.tolist()]
    column = seen.at - traced.positions.start
    figure = token_heatmap(
        "The top guess after each layer",
        [str(layer) for layer in range(len(cells))],
        [traced.tokens.labels[at] for at in traced.positions],
        cells,
        found.top_probs,
        ("after layer", "the guess for what follows this token"),
    )
    settled = found.settles_at(column)
    finding = (
        "appears **only in the last layer**"
        if settled == len(cells) - 1
        else "holds **from layer {settled} on**"
    )
    ui.show(
        caption(
            "The logit lens: stop after each layer, and put the vector through the final "
            "norm and the output head."
        ),
        h("div", chart(figure, "lens"), style=f"--layers:{len(cells)}"),
        verdict(
            say(
                "After {token}, the final guess {guess} "
                + finding
                + ". The last row is the model's real output.",
                token=token(traced.tokens, seen.at, "selected"),
                guess=chip(cells[-1][column], "chosen"),
                settled=settled,
            )
        ),
    )


def two_positions(seen: Following) -> None:
    model, last = seen.model, min(seen.model.vocabulary.limit, 512) - 1
    first, first_box = controls.whole_number("first", "One position", 1, 0, last)
    second, second_box = controls.whole_number("second_place", "Another", min(20, last), 0, last)
    word = token(seen.traced.tokens, seen.at, "selected")
    ui.show(
        caption("Put {word} at two positions. What tells them apart?", word=word),
        controls.toolbar(first_box, second_box),
    )
    found = jobs.compute(
        at_two_positions,
        model,
        seen.traced.tokens.ids[seen.at],
        first,
        second,
        slow=jobs.rank_for(max(first, second)) == Rank.SLOW,
    )
    learned = "position" in found
    shown = (
        {"token": "token", "position": "position", "input": "sum"}
        if learned
        else {"input": "input"}
    )
    groups = [shown] if learned else [shown, {"key": "key"}]
    pictures = []
    for group in groups:
        named = {
            f"{label} at {at}": found[name][row]
            for name, label in group.items()
            for row, at in enumerate((first, second))
        }
        pictures.append(
            chart(vectors("One token at two positions", named), f"strips-{2 * len(group)}")
        )
    if first == second:
        finding = "The same token at the same position: nothing differs. Choose two positions."
    elif learned:
        finding = (
            "The token's [[embedding]] is the same, but **a different position is added**. The "
            "two sums have a cosine of {inputs:.3f}, where 1 is alike."
        )
    else:
        finding = "**The two inputs are the same**: nothing is added for position. "
        if model.anatomy.rotary:
            finding += "Instead, [[rotary]] positions turn the queries and keys. "
        finding += "The two [[keys]] in layer 0 have a cosine of {keys:.3f}, where 1 is alike."
    ui.show(
        pictures,
        verdict(say(finding, inputs=likeness(found["input"]), keys=likeness(found["key"]))),
    )


def calculator() -> None:
    sizes, boxes = controls.whole_numbers(
        ("b", "B: batch", 4, 1, 10**6),
        ("t", "T: tokens", 8, 1, 10**7),
        ("d", "D: width", 24, 1, 10**6),
        ("v", "V: vocabulary", 30, 1, 10**7),
    )
    symbols = ["(B, T)", "(B, T, D)", "(B, T, D)", "(B, T, V)", "(B·T, V)", "(B·T)"]
    rows = (
        [stage, h("code", named), h("code", shape(*sides)), f"{prod(sides):,}"]
        for (stage, sides), named in zip(shapes(*sizes).items(), symbols, strict=True)
    )
    ui.show(
        controls.toolbar(boxes),
        table("Tensor shapes", ["Stage", "Symbols", "Shape", "Numbers"], rows, "whole"),
        verdict("A layer never changes the shape, which is why any number of them can be stacked."),
    )
