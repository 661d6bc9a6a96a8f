"""The inside page's experiments: the logit lens, one word at two positions, and shapes."""

from collections.abc import Mapping
from math import prod

from markupsafe import Markup

from core.inside import Lens, cosine
from core.network.heads import Array
from explorer.figures.chart import chart
from explorer.figures.experiments import lens_grid
from explorer.ui.hints import byte_hint
from explorer.ui.markup import h, join, picture, table
from explorer.ui.words import caption, named, say, shape, verdict
from explorer.views.flow.focus import Focus
from explorer.views.inside.opened import strips

LENS_COLUMNS = 5


def lens_positions(focus: Focus) -> range:
    """The few positions up to the followed one, or around it if it comes early."""
    traced = focus.traced.positions
    start = max(traced.start, focus.at + 1 - LENS_COLUMNS)
    return range(start, min(start + LENS_COLUMNS, traced.stop))


def lens(focus: Focus, found: Lens) -> Markup:
    positions = lens_positions(focus)
    column = focus.at - positions.start
    cells = [
        [focus.guess_label(at, id) for at, id in zip(positions, row, strict=True)]
        for row in found.top_ids.tolist()
    ]
    final = found.top_ids[-1, column]
    figure = lens_grid(
        "The top guess after each layer",
        [focus.traced.tokens.labels[at] for at in positions],
        cells,
        found.top_probs,
        [(layer, column) for layer, id in enumerate(found.top_ids[:, column]) if id == final],
    )
    drawn = h(
        "div.lens",
        chart(figure),
        style=f"--layers:{len(cells)}",
        tabindex=0,
        role="group",
        aria_label="Guesses by layer",
    )
    return join(
        picture(drawn),
        lens_finding(focus, found, column),
        byte_hint(row[column] for row in cells[-1:]),
    )


def lens_finding(focus: Focus, found: Lens, column: int) -> Markup:
    appears, settles, last = (
        found.appears_at(column),
        found.settles_at(column),
        len(found.top_ids) - 1,
    )
    if appears == last:
        course = "appears **only in the last layer**"
    elif appears == settles:
        course = "appears in layer {appears}, and **holds from there on**"
    elif settles == last:
        course = "appears in layer {appears}, is lost again, and **returns in the last layer**"
    else:
        course = "appears in layer {appears}, is lost again, and **holds from layer {settles} on**"
    sentence = say(
        "After {token}, the final guess {guess} " + course + ". The last row is the real output.",
        token=named(focus.label),
        guess=named(focus.guess_label(focus.at, int(found.top_ids[-1, column])), "chosen"),
        appears=appears,
        settles=settles,
    )
    return verdict(sentence)


def two_positions(focus: Focus, found: Mapping[str, Array], places: tuple[int, int]) -> Markup:
    def pair(name: str, label: str) -> dict[str, Array]:
        return {f"{label} at position {at}": found[name][row] for row, at in enumerate(places)}

    learned = "position" in found
    if learned:
        embedding = {"its embedding, at either position": found["token"][0]}
        drawn = strips(embedding | pair("position", "what is added") | pair("input", "the sum"))
    else:
        drawn = strips(pair("input", "its vector")) + strips(pair("key", "its key in layer 0"))

    if places[0] == places[1]:
        finding = "The same token at the same position: nothing differs. Choose two positions."
    elif learned:
        finding = (
            "The [[embedding]] of {token} is always the same, but **each position adds a different "
            "vector**. The two sums have a similarity of {inputs:.3f}, where 1 means alike."
        )
    else:
        finding = "**{token} starts as the same vector** at both positions. "
        if focus.model.anatomy.rotary:
            finding += "Instead, a [[rotary]] turn marks the position in each layer. "
        finding += "Its two [[keys]] have a similarity of {keys:.3f}, where 1 means alike."
    said = say(
        finding, token=named(focus.label), inputs=cosine(found["input"]), keys=cosine(found["key"])
    )
    intro = caption(
        "“Dog bites man” is not “man bites dog”. How does the model know where a token stands?"
    )
    return join(picture(intro, drawn, style="two-positions"), verdict(said))


def shapes(found: Mapping[str, tuple[int, ...]]) -> Markup:
    symbols = ["(B, T)", "(B, T, D)", "(B, T, D)", "(B, T, V)", "(B·T, V)", "(B·T)"]
    rows = (
        [stage, h("code", letters), h("code", shape(*sides)), f"{prod(sides):,}"]
        for (stage, sides), letters in zip(found.items(), symbols, strict=True)
    )
    intro = caption("Each stage holds a block of numbers. Its shape lists how long each side is.")
    sizes = table(
        "Tensor shapes", ["Stage", "Symbols", "Shape", "Numbers in all"], rows, "shape-table"
    )
    finding = say(
        "A [[layer]] never changes the shape, which is why any number of them can be stacked."
    )
    return join(picture(intro, sizes), verdict(finding))
