"""How the cache grows with the length of a conversation, beside other models."""

import math

from markupsafe import Markup

from core.kv_memory import PRESETS
from explorer.figures.chart import chart
from explorer.figures.lines import Line, lines
from explorer.runtime.memo import remembered
from explorer.session import state
from explorer.ui import controls
from explorer.ui.markup import h, join
from explorer.ui.words import memory
from explorer.views.kv_inputs import GIB, Load, Subject, preset

_COMPARED = "GPT-3 175B", "Mistral-7B-v0.1", "DeepSeek-V3"


def growth(subject: Subject, load: Load) -> Markup:
    options = {"none": "none"} | {name: name for name in PRESETS}
    picked = {
        f"versus_{slot}": state.choice(f"versus_{slot}", options, name)
        for slot, name in zip("abc", _COMPARED, strict=True)
    }
    others = [
        preset(name)
        for name in dict.fromkeys(picked.values())
        if name not in ("none", subject.title)
    ]
    selects = (
        controls.select(name, label, options, value)
        for (name, value), label in zip(
            picked.items(), ("Compare with", "and with", "and also"), strict=True
        )
    )
    return join(h("div.fields", selects), _growth_chart((subject, *others), load))


@remembered
def _growth_chart(subjects: tuple[Subject, ...], load: Load) -> Markup:
    longest, drawn = max(131_072, load.tokens), []
    styles = [
        ("past-2", "solid"),
        ("series-1", "dash"),
        ("series-2", "dot"),
        ("series-3", "dashdot"),
    ]
    for subject, (colour, dash) in zip(subjects, styles, strict=False):
        end = min(subject.layout.context or longest, longest)
        end = max(end, load.tokens) if subject is subjects[0] else end
        corners = {group.window for group in subject.layout.groups if group.window}
        lengths = sorted(
            n
            for n in {*(2**power for power in range(7, 28)), *corners, load.tokens, end}
            if n <= end
        )
        sizes = [subject.layout.bytes(n, load.batch, load.dtype) / GIB for n in lengths]
        drawn.append(Line(subject.title, lengths, sizes, colour, dash))
    total = subjects[0].layout.bytes(load.tokens, load.batch, load.dtype)
    ticks = [2.0**power for power in range(-30, 40, 2)]
    figure = lines(
        "Cache size against length",
        drawn,
        "tokens, up to each model's context (log scales)",
        "cache, GiB",
        x={"type": "log", "tickvals": [4**power for power in range(15)], "tickformat": ",d"},
        y={
            "type": "log",
            "tickvals": ticks,
            "ticktext": [memory(math.ceil(t * GIB)) for t in ticks],
            "title": None,
        },
        mark=(load.tokens, total / GIB) if total else None,
    )
    return chart(figure, "growth")
