"""A whole HTML document in the app's look, for what is shown without Streamlit."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup

from explorer.ui.markup import h

# Charts are laid out for the fonts that Streamlit brings.
_MEDIA = Path(str(files("streamlit"))) / "static" / "static" / "media"
_FONTS = {
    "Source Sans": next(_MEDIA.glob("SourceSansVF-Upright*.woff2")),
    "Source Code Pro": next(_MEDIA.glob("SourceCodeVF-Upright*.woff2")),
}


def document(
    title: str, head: Markup, body: Any, url_of: Callable[[Path], str], style: str = ""
) -> str:
    """`url_of` gives the address of a font's file."""
    fonts = "".join(
        f'@font-face {{ font-family: "{family}"; font-weight: 200 900; font-display: swap; '
        f"src: url({url_of(file)}) }}"
        for family, file in _FONTS.items()
    )
    usual = (
        h("meta", charset="utf-8"),
        h("meta", name="viewport", content="width=device-width, initial-scale=1"),
        h("title", title, " · GPT Explorer"),
        h("style", Markup(fonts)),
    )
    whole = h(f"html.plain.{style}", h("head", usual, head), h("body", body), lang="en")
    return f"<!doctype html>{whole}"
