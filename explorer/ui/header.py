"""What stands above every page: navigation, title, model pickers, sharing and presenting."""

from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st
from markupsafe import Markup

from explorer.options import OPTIONS
from explorer.session import links, state
from explorer.site import PAGES, Page
from explorer.ui import controls, picker
from explorer.ui.markup import h, join
from explorer.ui.words import caption

MAX_QR_CHARS = 1_000  # a denser code cannot be read from a projector


def header(page: Page, in_lesson: bool) -> Markup:
    pages = (
        controls.link(other.path, other.short, "current" * (other is page))
        for other in PAGES.values()
        if other.path
    )
    logo = h("span.logo", aria_hidden="true")
    sharing = state.flag("share")
    tools = (
        None if in_lesson else controls.button("Lesson", "quiet", lesson="resume"),
        controls.button("Share", "quiet", share=int(not sharing)),
        controls.button("Present", "quiet", present=1, shown=None),
    )
    return join(
        h(
            "nav",
            controls.link("", [logo, "GPT Explorer"], "brand"),
            h("div.links", pages),
            h("div.tools", tools),
            aria_label="Pages",
        ),
        h(
            "div.title",
            h("div", h("h1", page.title), h("p", page.question)),
            h("div.pickers", map(picker.select, page.models)),
        ),
        _share(page) if sharing else None,
    )


def _is_local(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")


def _share(page: Page) -> Markup:
    here = st.context.url or OPTIONS.own_address
    base = next(iter(OPTIONS.class_addresses), here) if _is_local(here) else here
    link = urljoin(base, page.path or ".")
    link += links.query({k: v for k, v in links.settings().items() if k != "present"})
    if not links.fits():
        body = caption("This view is too long to fit in a link. Shorten the text to share it.")
    else:
        qr = caption("This link is too long for a QR code that a phone could read.")
        if len(link) <= MAX_QR_CHARS:
            image = segno.make(link, error="l", micro=False).svg_data_uri(light="#fff", border=3)
            qr = h("img", src=image, alt="QR code of the link")
        body = join(
            qr,
            h("input", type="text", readonly=True, data_value=link, aria_label="Link", id="link"),
            h("button.button.primary", "Copy link", data_copy="link"),
            _is_local(link)
            and caption("It opens on this computer only. To serve a class, start with --host."),
            state.text("source") == "own" and caption("Your own training text is not in the link."),
        )
    close = controls.button("Close", "", "Escape", share=None)
    return h("div.share", body, close, role="dialog", aria_label="Share this view")
