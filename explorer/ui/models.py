"""Getting a page its model, with progress while that takes time and a way out if it fails."""

from collections.abc import Callable

from core.catalog import BERT, GPT2, Listing
from core.network.model import Model
from core.text.tokens import Vocabulary
from explorer.runtime import library
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls, picker
from explorer.ui.words import decimal_size

_DEFAULTS = GPT2.name, BERT.name
LESSON_MODELS = *_DEFAULTS, "EleutherAI/pythia-70m"


def gpt() -> Model:
    return model(picker.chosen(causal=True))


def bert() -> Model:
    return model(picker.chosen(causal=False))


def model(listing: Listing) -> Model:
    loading = _wait(listing, lambda loading: loading.model)
    assert loading.model
    return loading.model


def vocabulary(listing: Listing) -> Vocabulary:
    loading = _wait(listing, lambda loading: loading.vocabulary)
    assert loading.vocabulary
    return loading.vocabulary


def _wait(listing: Listing, arrived: Callable[[library.Loading], object]) -> library.Loading:
    agreed = state.text("do") == f"fetch {listing.name}"
    if agreed:
        state.take("do")
    needed = listing.name in (LESSON_MODELS if state.text("stop") else _DEFAULTS)
    if listing.download_bytes and not (agreed or needed or library.on_its_way(listing)):
        size = decimal_size(listing.download_bytes)
        raise ui.NeedsAnswer(
            f"{listing.title} is not on this server yet. It is a download of {size}.",
            controls.button(f"Download {size}", "primary", do=f"fetch {listing.name}"),
        )
    loading = library.load(listing, retry=agreed)
    while not arrived(loading):
        if loading.error:
            again = controls.button("Try again", "primary", do=f"fetch {listing.name}")
            raise ui.NeedsAnswer(str(loading.error), again)
        if now := loading.downloaded:
            done, total = map(decimal_size, now)
            ui.working(f"Downloading {listing.title}: {done} of {total}", now[0] / now[1])
        else:
            ui.working(f"Loading {listing.title}")
        loading.ended.wait(0.2)
    ui.done_working()
    return loading
