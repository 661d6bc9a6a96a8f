"""A page that is served without Streamlit."""

from typing import Any

from starlette.responses import HTMLResponse

from explorer.ui.document import document
from explorer.ui.markup import h


def page(title: str, *body: Any, status: int = 200) -> HTMLResponse:
    icon = h("link", rel="icon", href="./assets/icon.svg")
    html = document(title, icon, body, lambda font: f"./static/media/{font.name}")
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})


def form_page(title: str, *parts: Any, status: int = 200) -> HTMLResponse:
    home = h("a.brand", h("span.logo"), "GPT Explorer", href="./")
    styles = h("link", rel="stylesheet", href="./assets/styles.css")
    return page(title, styles, h("main.view.door", home, h("h1", title), parts), status=status)
