"""Getting a page its model, with progress while that takes time and a way out if it fails."""

from collections.abc import Callable
from typing import TypeVar

from markupsafe import Markup

from core.catalog import Listing
from core.network.model import Model
from core.text.tokens import Vocabulary
from explorer.runtime import library
from explorer.session.commands import Request
from explorer.session.run import here, rehearsing, step_aside, waiting
from explorer.ui import controls
from explorer.ui.component import NeedsAnswer
from explorer.ui.markup import h
from explorer.ui.settings import BERT_MODEL, DOWNLOAD, GPT_MODEL, ModelChoice
from explorer.ui.words import decimal_size

T = TypeVar("T")


def gpt() -> Model:
    return model(here()[GPT_MODEL])


def bert() -> Model:
    return model(here()[BERT_MODEL])


def model(listing: Listing) -> Model:
    return _wait(listing, lambda loading: loading.model)


def vocabulary(listing: Listing) -> Vocabulary:
    """A model's tokenizer, which arrives long before its weights."""
    return _wait(listing, lambda loading: loading.vocabulary)


def tokenizer(listing: Listing) -> Vocabulary:
    """A model's tokenizer alone. It is a few megabytes, so it is fetched without asking."""
    # The request stays open: it may also be the visitor's consent to the weights.
    alone = library.load_tokenizer(listing, retry=bool(_requests(listing)))
    return _follow(alone, lambda loading: loading.vocabulary)


def picker(setting: ModelChoice) -> Markup:
    """The chosen model's name, with an unseen menu over it that also gives download sizes."""
    chosen = here()[setting]
    options = {listing: _label(listing) for listing in setting.offered}
    menu = controls.bare_select(setting, options, chosen, aria_label=setting.label)
    return h("span.picker", h("span", chosen.title, aria_hidden="true"), menu)


def _label(listing: Listing) -> str:
    size = _to_download(listing)
    return f"{listing.title} ({size} download)" if size else listing.title


def _to_download(listing: Listing) -> str | None:
    if listing.download_bytes and not library.on_its_way(listing):
        return decimal_size(listing.download_bytes)
    return None


def _wait(listing: Listing, part: Callable[[library.Loading], T | None]) -> T:
    requests = _requests(listing)
    by_default = listing in (GPT_MODEL.default, BERT_MODEL.default)
    if not (requests or by_default) and (size := _to_download(listing)):
        raise NeedsAnswer(
            f"{listing.title} is not on this server yet. It is a download of {size}.",
            controls.button(f"Download {size}", DOWNLOAD(listing.name), "primary"),
        )
    # A rehearsal that may download is `check` or `handout`, so it may also unload other models.
    visit = None if requests and rehearsing() else here().visit
    loading = library.load(listing, retry=bool(requests), visit=visit)
    here().models.add(listing)
    for request in requests:
        here().complete(request)
    return _follow(loading, part)


def _requests(listing: Listing) -> list[Request]:
    return [r for r in here().requests(DOWNLOAD) if r.argument == listing.name]


def _follow(loading: library.Loading, part: Callable[[library.Loading], T | None]) -> T:
    listing = loading.listing
    with waiting() as report:
        while (arrived := part(loading)) is None:
            if loading.error:
                again = controls.button("Try again", DOWNLOAD(listing.name), "primary")
                raise NeedsAnswer(str(loading.error), again)
            if progress := loading.downloaded:
                done, total = map(decimal_size, progress)
                report(f"Downloading {listing.title}: {done} of {total}", progress[0] / progress[1])
            else:
                report(f"Loading {listing.title}", None)
            step_aside()
            loading.ended.wait(0.1)
    return arrived
