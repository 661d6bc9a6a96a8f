"""The two rows at the top of a page. They are drawn before torch has loaded."""

from typing import Any

from markupsafe import Markup

from explorer.site import PAGES, Page
from explorer.ui import controls
from explorer.ui.markup import h


def navigation(page: Page, *tools: Any) -> Markup:
    pages = (
        controls.link(
            other.path,
            other.short,
            title=other.question,
            aria_current="page" if other is page else None,
        )
        for other in PAGES.values()
        if other.path
    )
    home = controls.link("", [h("span.logo", aria_hidden="true"), "GPT Explorer"], style="brand")
    return h("nav", home, h("div.links", pages), h("div.tools", tools), aria_label="Pages")


def title(page: Page, *tabs: Any) -> Markup:
    """The home page's title is the name in the corner, so only a screen reader gets this row."""
    return h("div.title" if page.path else "div.title.unseen", h("h1", page.title), tabs)
