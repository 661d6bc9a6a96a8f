"""Links that others can open, as text and as a QR code."""

from urllib.parse import urlsplit

import segno
import streamlit as st
from markupsafe import Markup

from explorer.options import OPTIONS
from explorer.session import links
from explorer.session.declared import Address
from explorer.session.run import here
from explorer.ui.markup import h, join
from explorer.ui.words import caption

MAX_QR_CHARS = 1_000  # a denser code cannot be read from a projector
ONLY_HERE = "It opens on this computer only. To serve a class, start with --host."


def url_of(page: str) -> str:
    """A page as the browser knows it, with any proxy's prefix; or as a class can reach it."""
    url = st.context.url or OPTIONS.own_address
    parts = urlsplit(f"{url.removesuffix('/').removesuffix(f'/{here().page}')}/{page}")
    if (
        is_local(url)
        and OPTIONS.class_addresses
        and parts.port == urlsplit(OPTIONS.own_address).port
    ):
        parts = parts._replace(netloc=urlsplit(OPTIONS.class_addresses[0]).netloc)
    return parts.geturl()


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def qr_code(link: str) -> Markup:
    if len(link) > MAX_QR_CHARS:
        return caption("This link is too long for a QR code that a phone could read.")
    image = segno.make(link, error="l", micro=False).svg_data_uri(light="#fff", border=3)
    return h("img.qr", src=image, alt="QR code of the link")


def link_and_code(page: str, settings: Address, *remarks: str | None) -> Markup:
    if not links.fits(settings):
        return caption("This view is too long to fit in a link. Shorten the text to share it.")
    link = url_of(page) + links.query(settings)
    return join(
        qr_code(link),
        h("input", type="text", readonly=True, data_value=link, aria_label="Link", id="link"),
        h("button.button.primary", "Copy link", data_copy="link"),
        caption(ONLY_HERE) if is_local(link) else None,
        (caption(remark) for remark in remarks if remark),
    )
