"""How the cache grows with the length of a conversation, beside other models."""

import math

from markupsafe import Markup

from explorer.figures.chart import chart
from explorer.figures.lines import Line, lines
from explorer.runtime.memo import remembered
from explorer.ui.markup import columns, h, heading, join, picture
from explorer.ui.words import count, memory, say, verdict
from explorer.views.kv_cache.picture import needs
from explorer.views.kv_cache.subjects import GIB, Load, Subject

_STYLES = ("past-2", "solid"), ("series-1", "dash"), ("series-2", "dot"), ("series-3", "dashdot")
_USUAL_CONTEXT = 131_072


@remembered
def comparison(subjects: tuple[Subject, ...], load: Load) -> Markup:
    """The first of the `subjects` is the visitor's own choice."""
    sizes = {one: one.layout.bytes(load.tokens, load.batch, load.dtype) for one in subjects}
    rows = (
        h(
            "div.rival",
            h("p", h("b", one.title), h("b", memory(size))),
            h("span.bar", style=f"--share:{size / max(*sizes.values(), 1):.3f}"),
            h("small", one.layout.kind, _beyond(one, load)),
            style=f"--colour:var(--{colour})",
        )
        for (one, size), (colour, _) in zip(sizes.items(), _STYLES, strict=False)
    )
    side = heading(f"At {count(load.tokens, 'token')}"), h("div.rivals", rows)
    return join(
        picture(columns(_curves(subjects, load), side, style="aside")), _finding(sizes, load)
    )


def _beyond(subject: Subject, load: Load) -> str | None:
    context = subject.layout.context
    return f"; it can read only {context:,} tokens" if context and context < load.tokens else None


def _finding(sizes: dict[Subject, int], load: Load) -> Markup:
    (own, total), *others = sizes.items()
    if not others:
        return verdict(needs(load, total), "Choose another model to compare it with.")
    least, most = min(others, key=lambda pair: pair[1]), max(others, key=lambda pair: pair[1])
    sentences: list[str] = [
        say("{name} needs **{size}** of cache.", name=own.title, size=memory(total))
    ]
    if most[1] > total:
        sentences.append(f"{most[0].title} would need more: {memory(most[1])}.")
    if least[1] < total:
        sentences.append(f"{least[0].title} would need only {memory(least[1])}.")
    if least[1] == most[1] == total:
        sentences.append("That is the same for every model here.")
    return verdict(*sentences)


def _curves(subjects: tuple[Subject, ...], load: Load) -> Markup:
    longest, drawn = max(_USUAL_CONTEXT, load.tokens), []
    for subject, (colour, dash) in zip(subjects, _STYLES, strict=False):
        end = min(subject.layout.context or longest, longest)
        if subject is subjects[0]:
            end = max(end, load.tokens)
        corners = {group.window for group in subject.layout.groups if group.window}
        stops = {*(2**power for power in range(7, 28)), *corners, load.tokens, end}
        lengths = sorted(length for length in stops if length <= end)
        sizes = [subject.layout.bytes(n, load.batch, load.dtype) / GIB for n in lengths]
        drawn.append(Line(subject.title, lengths, sizes, colour, dash))
    total = subjects[0].layout.bytes(load.tokens, load.batch, load.dtype)
    ticks = [2.0**power for power in range(-30, 40, 2)]
    figure = lines(
        "Cache size against length",
        drawn,
        "tokens (on both axes, each mark is 4 times the last)",
        "cache, GiB",
        x={"type": "log", "tickvals": [4**power for power in range(15)], "tickformat": ",d"},
        y={
            "type": "log",
            "tickvals": ticks,
            "ticktext": [memory(math.ceil(tick * GIB)) for tick in ticks],
            "title": None,
        },
        mark=(load.tokens, total / GIB) if total else None,
    )
    return chart(figure)
