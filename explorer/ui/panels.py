"""The tabs below a page's main picture: its experiments, why it works, and its code."""

from collections.abc import Callable, Mapping

import streamlit as st

from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import h
from explorer.ui.words import say
from explorer.views.samples import Sample

Experiments = Mapping[str, tuple[str, Callable[[], None]]]


def panels(experiments: Experiments, why: str, formula: str, code: Callable[[], Sample]) -> None:
    """Show the tabs, and run the one that is open."""
    tabs = {"why": "Why it works"} | {name: title for name, (title, _) in experiments.items()}
    current, bar = controls.choose("panel", "Go deeper", tabs | {"code": "Show the code"})
    ui.show(h("div.tabs", bar, id="panels"))
    with ui.explained():
        if current == "why":
            ui.show(
                h(
                    "div.why",
                    (h("p", say(" ".join(paragraph.split()))) for paragraph in why.split("\n\n")),
                )
            )
            st.latex(formula)
        elif current == "code":
            sample = code()
            st.code(sample.source, wrap_lines=True)
            ui.show(
                h("p.prints", "This page's result, which it prints: ", h("samp", sample.prints))
            )
        else:
            experiments[current][1]()
    if current != "why" and "panel" in state.visit().fresh:
        ui.show(h("x-reveal", target="panels", seq=state.visit().seq))
