"""One row a position: what it has read, the token that really came next, and its own guesses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.text.labels import SPACE
from explorer.figures.chart import Figure, axis, digits, figure, plain, var
from explorer.figures.heatmaps import SCALE, ink_on
from explorer.ui.words import as_word, as_words, chance, ordinal


@dataclass(frozen=True)
class Row:
    read: Sequence[str]  # the labels of the tokens up to this position
    guesses: Sequence[str]
    probs: Sequence[float]
    real: str | None = None  # the last position has no real next token
    rank: int = 0
    prob: float = 0


@dataclass(frozen=True)
class _Layout:
    """Where the columns start, as shares of the width. `parallel.css` has them too."""

    suits: dict[str, int]  # widths in pixels
    real: float
    cells: float
    guesses: int
    letters: tuple[int, int]  # the most in what was read, and in a word
    size: int


_LAYOUTS = (
    _Layout({"needs": 1160}, 0.31, 0.52, 5, (48, 9), 16),
    _Layout({"needs": 700, "below": 1160}, 0.31, 0.52, 3, (30, 9), 14),
    _Layout({"below": 700}, 0.25, 0.62, 1, (12, 9), 14),
)


def guess_rows(rows: Sequence[Row]) -> Figure:
    head = ["read", "real next token", "its rank", "its probability"]
    for rank in range(1, len(rows[0].guesses) + 1):
        head += [f"{ordinal(rank)} guess", f"{ordinal(rank)} guess: probability"]
    body = [
        [
            row.read[-1],
            *([row.real, row.rank, *digits([row.prob])] if row.real else [None] * 3),
            *(x for pair in zip(row.guesses, digits(row.probs), strict=True) for x in pair),
        ]
        for row in rows
    ]
    return figure(
        "Guesses at every position",
        [trace | {"meta": layout.suits} for layout in _LAYOUTS for trace in _traces(rows, layout)],
        (0, 0, 0, 0),
        {"head": head, "rows": body},
        xaxis=axis(range=[0, 1], visible=False),
        yaxis=axis(range=[len(rows) - 0.5, -0.5], visible=False),
    )


def _traces(rows: Sequence[Row], layout: _Layout) -> list[dict[str, Any]]:
    shown, (read_letters, letters) = layout.guesses, layout.letters
    pitch, every = (0.998 - layout.cells) / shown, list(range(len(rows)))
    probs = [digits(row.probs[:shown]) for row in rows]
    places = [(r, c) for r in every for c in range(shown)]
    words = [as_words(row.guesses) for row in rows]
    hits = [r for r in every if 1 <= rows[r].rank <= shown]

    def writing(x: float, texts: list[str], side: str, colour: str, smaller: int = 0) -> Any:
        return {
            "type": "scatter",
            "mode": "text",
            "x": [x] * len(rows),
            "y": every,
            "text": texts,
            "textposition": f"middle {side}",
            "textfont": {"size": layout.size - smaller, "color": var(colour)},
        }

    cells = {
        "type": "heatmap",
        "z": probs,
        "x": digits(layout.cells + pitch * edge for edge in range(shown + 1)),
        "zmin": 0,
        "zmax": 1,
        "xgap": 4,
        "ygap": 5,
        "colorscale": SCALE,
        "showscale": False,
    }
    outlines = {
        "type": "bar",
        "orientation": "h",
        "y": hits,
        "base": digits(layout.cells + pitch * (rows[r].rank - 1) + 0.001 for r in hits),
        "x": digits([pitch - 0.002] * len(hits)),
        "width": 0.84,
        "marker": {
            "color": "rgba(0,0,0,0)",
            "cornerradius": 4,
            "line": {"color": var("chosen"), "width": 3},
        },
    }
    guesses = {
        "type": "scatter",
        "mode": "text",
        "x": digits(layout.cells + pitch * (c + 0.5) for _, c in places),
        "y": [r for r, _ in places],
        "text": [
            ("✓ " if rows[r].rank == c + 1 else "")
            + f"<b>{plain(words[r][c], letters)}</b>\u2002{_whole_percent(probs[r][c])}"
            for r, c in places
        ],
        "textfont": {"size": 14, "color": [ink_on(probs[r][c]) for r, c in places]},
    }
    reals = [f"<b>{plain(as_word(row.real), letters)}</b>" if row.real else "?" for row in rows]
    ranks = [_standing(row, with_chance=shown > 1) for row in rows]
    return [
        cells,
        outlines,
        guesses,
        writing(layout.real - 0.01, [_tail(row.read, read_letters) for row in rows], "left", "ink"),
        writing(layout.real, reals, "right", "chosen"),
        writing(layout.cells - 0.015, ranks, "left", "muted", smaller=2),
    ]


def _standing(row: Row, with_chance: bool) -> str:
    if row.real is None:
        return "the text ends here" if with_chance else ""
    return ordinal(row.rank) + (plain(f", {chance(row.prob)}") if with_chance else "")


def _whole_percent(prob: float) -> str:
    return plain("<1%" if prob < 0.01 else ">99%" if prob > 0.99 else f"{prob:.0%}")


def _tail(labels: Sequence[str], letters: int) -> str:
    """As much of the end of these tokens as fits, with the last one in bold."""
    word = as_word(labels[-1])
    before = "".join(labels[:-1]).replace(SPACE, " ") + ("" if word == labels[-1] else " ")
    room = letters - len(word)
    if len(before) > room:
        before = "…" + (before[-room:].partition(" ")[2] if room > 0 else "")
    return f"{plain(before, letters + 1)}<b>{plain(word, letters)}</b>"
