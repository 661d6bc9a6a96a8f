"""A page's figure as a Plotly figure that stands alone. On a page, `assets/plot.js` does this."""

import re
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go

from core.text.labels import SPACE
from core.text.tokens import Tokens
from explorer.figures.chart import Figure, plain, var

WIDTH = 920
_HEADING_HEIGHT = 92
_PADDING = 16
_LONGEST_TEXT = 90
_CSS = files("explorer").joinpath("assets/base.css").read_text(encoding="utf-8")
_LIGHT = {var(name): rgb for name, rgb in re.findall(r"--([\w-]+): (?:light-dark\()?(#\w+)", _CSS)}


def standalone(drawn: Figure, text: str, height: int = 420) -> go.Figure:
    """`drawn` in the light colours, under its title and the `text` that it is about."""
    left, right, top, bottom = drawn.margins
    traces = [trace for trace in drawn.traces if _suits(**trace.get("meta", {}))]
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]} … {text[-_LONGEST_TEXT // 2 :]}"
    title = {
        "text": f"<b>{plain(drawn.title, 200)}</b>",
        "font": {"size": 16, "color": var("ink")},
        "subtitle": {"text": plain(text, 200), "font": {"size": 14, "color": var("muted")}},
        "x": _PADDING / WIDTH,
        "y": 1 - 28 / height,
    }
    # A notebook may lack the page's font, so the margins may grow to hold a wider one.
    margin = {"l": left + _PADDING, "r": right + _PADDING, "b": bottom + _PADDING}
    layout = {
        **drawn.layout,
        "title": title,
        "margin": margin | {"t": top + _HEADING_HEIGHT},
        "width": WIDTH,
        "height": height,
        "paper_bgcolor": var("paper"),
        "template": "none",
    }
    figure = go.Figure(_coloured(traces), _coloured(layout))
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True)


def as_text(tokens: Tokens) -> str:
    """Tokens as the line of text that they were cut from."""
    if not tokens.spans:
        return "".join(tokens.labels).replace(SPACE, " ")
    text, end = "", 0
    for label, kind, span in zip(tokens.labels, tokens.kinds, tokens.spans, strict=True):
        if span[1] > end or label.startswith(SPACE):  # not an added token, or a character's rest
            word = label.replace(SPACE, " ")
            if kind == "partial":
                word = re.sub(r"\[\d/\d]", "", word)
            if span[0] > end and not word.startswith(" "):  # BERT's tokens leave spaces out
                word = " " + word
            elif len(word) > span[1] - span[0]:  # and mark the rest of a word
                word = word.removeprefix("…")
            text, end = text + word, span[1]
    return text


def _suits(needs: float = 0, below: float = float("inf")) -> bool:
    """Whether a trace that is drawn for some widths only suits this one."""
    return needs <= WIDTH < below


def _coloured(value: Any, key: str = "") -> Any:
    """Only keys that hold a colour are touched, never a user's text."""
    if isinstance(value, dict):
        return {name: _coloured(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_coloured(item, key) for item in value]
    return _LIGHT.get(value, value) if "color" in key else value
