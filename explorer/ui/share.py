"""The link to the current view, as text and as a QR code."""

from urllib.parse import urlsplit

import segno
import streamlit as st
from markupsafe import Markup

from explorer.options import OPTIONS
from explorer.session import links
from explorer.session.run import here
from explorer.ui import controls
from explorer.ui.markup import h, join
from explorer.ui.settings import PRESENTING, SHARING
from explorer.ui.words import caption

MAX_QR_CHARS = 1_000  # a denser code cannot be read from a projector


def share_panel() -> Markup:
    visit, page = here().visit, here().page
    settings = links.settings(visit, page) | links.for_sharing(visit, page)
    settings.pop(PRESENTING.name, None)
    if links.fits(settings):
        body = _link_and_code(_page_url() + links.query(settings))
    else:
        body = caption("This view is too long to fit in a link. Shorten the text to share it.")
    close = controls.button("Close", SHARING.reset(), key="Escape")
    return h("div.share", body, close, role="dialog", aria_label="Share this view")


def _page_url() -> str:
    """This page as the browser knows it, with any proxy's prefix; or as a class can reach it."""
    page = here().page
    url = st.context.url or f"{OPTIONS.own_address}/{page}"
    parts = urlsplit(url if page else url.removesuffix("/") + "/")
    if (
        _is_local(url)
        and OPTIONS.class_addresses
        and parts.port == urlsplit(OPTIONS.own_address).port
    ):
        parts = parts._replace(netloc=urlsplit(OPTIONS.class_addresses[0]).netloc)
    return parts.geturl()


def _is_local(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")


def _link_and_code(link: str) -> Markup:
    qr = caption("This link is too long for a QR code that a phone could read.")
    if len(link) <= MAX_QR_CHARS:
        image = segno.make(link, error="l", micro=False).svg_data_uri(light="#fff", border=3)
        qr = h("img", src=image, alt="QR code of the link")
    remarks = []
    if _is_local(link):
        remarks.append("It opens on this computer only. To serve a class, start with --host.")
    if links.holds_private_text(here().visit, here().page):
        remarks.append("The text that you uploaded or pasted is not in the link.")
    if links.for_sharing(here().visit, here().page):
        remarks.append("Anyone who has this link can read the conversation.")
    return join(
        qr,
        h("input", type="text", readonly=True, data_value=link, aria_label="Link", id="link"),
        h("button.button.primary", "Copy link", data_copy="link"),
        map(caption, remarks),
    )
