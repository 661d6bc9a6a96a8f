"""The two tabs that every page has: why it works, and its code."""

import streamlit as st

from explorer.session.run import here, rehearsing
from explorer.site import PAGES
from explorer.ui.component import show, shown
from explorer.ui.markup import h
from explorer.ui.words import say


def why(explanation: str, formula: str) -> None:
    """Show the page's question, its answer in words, and then the `formula`, which is LaTeX."""
    paragraphs = (h("p", say(" ".join(part.split()))) for part in explanation.split("\n\n"))
    show(h("div.why", h("h2", PAGES[here().page].question), paragraphs))
    if not rehearsing():
        here().is_personal = True
        st.latex(formula)


def code(source: str, prints: str | None = None) -> None:
    """Show plain Python, and what it `prints` by the page's own calculation."""
    if prints is not None:
        intro = "Paste this into Python. It prints the result that this page computed: "
        show(h("p.prints", intro, h("samp", prints)))
    shown().append(h("pre", source))  # for a handout, and for the phones of a live class
    if not rehearsing():
        here().is_personal = True
        st.code(source, wrap_lines=True)
