"""The candidates for the next token: logit, probability, and probability after the settings."""

from collections.abc import Sequence

from explorer.figures.chart import Figure, axis, digits, figure, plain, token_ticks, var
from explorer.ui.words import chance, signed

_STARTS = 0.2, 0.6  # of the two columns of bars, as shares of the width; `dice.css` has them too
_LONGEST = 0.3, 0.21  # the longest bar: on a wide screen, and on a phone
_PHONE_PIXELS = 560
_LEFT_MARGIN = 112


def choice_bars(
    words: Sequence[str],
    logits: Sequence[float],
    before: Sequence[float],
    after: Sequence[float | None],
    chosen: int,
    survivors: int,
) -> Figure:
    """One row a candidate. `after` is None for one that the settings cut."""
    rows = list(range(len(words)))
    probs = [*before, *(prob or 0 for prob in after)]
    starts = [start for start in _STARTS for _ in rows]
    texts = [chance(prob) for prob in before]
    texts += ["" if prob is None else chance(prob, survivors) for prob in after]
    colours = ["neutral"] * len(rows) + ["chosen" if row == chosen else "gpt-soft" for row in rows]
    # Beside one bar of 100%, the model's own would be too short to compare with each other.
    scales = [max(before) if survivors == 1 else max(probs)] * len(rows) + [max(probs)] * len(rows)
    traces = []
    for longest, width in zip(_LONGEST, ("needs", "below"), strict=True):
        lengths = digits(prob / scale * longest for prob, scale in zip(probs, scales, strict=True))
        ends = [start + length + 0.008 for start, length in zip(starts, lengths, strict=True)]
        bars = {
            "type": "bar",
            "orientation": "h",
            "y": rows * 2,
            "x": lengths,
            "base": starts,
            "marker": {"color": list(map(var, colours)), "cornerradius": 6, "line": {"width": 0}},
            "width": 0.42,
        }
        numbers = {
            "type": "scatter",
            "mode": "text",
            "y": rows * 3,
            "x": [0.012] * len(rows) + digits(ends),
            "text": [plain(text) for text in (*(signed(logit, 1) for logit in logits), *texts)],
            "textposition": "middle right",
            "textfont": {"size": 14 if width == "needs" else 12, "color": var("muted")},
        }
        traces += [trace | {"meta": {width: _PHONE_PIXELS}} for trace in (bars, numbers)]
    band = {
        "type": "rect",
        "xref": "paper",
        "x0": -1,
        "x1": 1,
        "y0": chosen - 0.46,
        "y1": chosen + 0.46,
    }
    table = {
        "head": ["token", "logit", "probability", "with your settings"],
        "rows": list(
            zip(words, digits(logits), digits(before), digits(probs[len(rows) :]), strict=True)
        ),
    }
    return figure(
        "Candidates for the next token",
        traces,
        (_LEFT_MARGIN, 0, 0, 0),
        table,
        xaxis=axis(range=[0, 1], visible=False),
        yaxis=axis(range=[len(rows) - 0.5, -0.5], **token_ticks(words, 17)),
        shapes=[band | {"fillcolor": var("chosen-wash"), "line": {"width": 0}, "layer": "below"}],
        barmode="overlay",
    )
