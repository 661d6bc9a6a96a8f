"""Which two models a visitor has chosen. Only those that the server offers can be."""

from markupsafe import Markup

from core.catalog import BERT, GPT2, Listing, full_name
from explorer.options import OPTIONS
from explorer.serve import startup
from explorer.session import state
from explorer.site import Page
from explorer.ui import controls
from explorer.ui.words import decimal_size


def chosen(causal: bool = True) -> Listing:
    name, default = ("model", GPT2) if causal else ("bert", BERT)
    return OPTIONS.models[state.choice(name, _offered(causal), default.name)]


def sort_out(page: Page) -> None:
    """Accept `?model=` with a short name, or with a BERT's name."""
    listing = OPTIONS.models.get(full_name(state.text("model")))
    if listing and listing.causal:
        state.put(model=listing.name)
    elif listing:
        state.put(model=None, bert=listing.name)
        if page.path == "mask":
            state.put(mode=state.text("mode") or "bert")
        elif "bert" not in page.models:
            state.note(f"{listing.title} does not predict next tokens, so this is {GPT2.title}.")


def select(name: str) -> Markup:
    causal = name == "model"
    options = {listing.name: _label(listing) for listing in _offered(causal).values()}
    family = "GPT" if causal else "BERT"
    return controls.select(name, family, options, chosen(causal).name, family.lower())


def _offered(causal: bool) -> dict[str, Listing]:
    return {name: m for name, m in OPTIONS.models.items() if m.causal == causal}


def _label(listing: Listing) -> str:
    if not (listing.download_bytes and startup.ready.is_set()):
        return listing.title
    from explorer.runtime import library

    if library.on_its_way(listing):
        return listing.title
    return f"{listing.title} ({decimal_size(listing.download_bytes)} download)"
