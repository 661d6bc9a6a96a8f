"""`gpt-explorer check`: fetch the lesson's models, then run every stop and page."""

import logging
import sys

from core.catalog import CATALOG
from core.errors import DamagedError
from explorer.lessons.settings import SHOWN
from explorer.lessons.stops import LESSON_MODELS, STOPS
from explorer.runtime import library
from explorer.serve.visitor import Visitor
from explorer.site import PAGES
from explorer.ui.words import decimal_size


def check() -> bool:
    logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True
    problems = next(filter(None, map(_fetch, LESSON_MODELS)), [])
    visits: dict[str, tuple[str, dict[str, str]]] = {
        page.title: (path, {}) for path, page in PAGES.items()
    }
    for stop in STOPS.values():
        visits[f"Lesson: {stop.title}"] = (
            stop.page,
            {"lesson": stop.id, "answers": f"{stop.id}.{SHOWN}"},
        )
    for title, (page, settings) in visits.items() if not problems else ():
        _progress(title)
        found = Visitor(page, settings).problems
        if not settings:  # a page may ask before it downloads a model that no lesson needs
            found = [problem for problem in found if "is not on this server yet" not in problem]
        problems += [f"{title}: {problem}" for problem in found]
    _progress("")
    if problems:
        print("\nNot ready:", *dict.fromkeys(problems), sep="\n  ")
    else:
        print(
            f"\nReady: all {len(PAGES)} pages and {len(STOPS)} lesson stops ran. No network "
            "is needed now."
        )
    return not problems


def _fetch(name: str) -> list[str]:
    loading = library.load(CATALOG[name])
    for retry in (False, True):  # the second try replaces a damaged file
        loading = library.load(
            CATALOG[name], retry=retry and isinstance(loading.error, DamagedError)
        )
        while not loading.ended.wait(0.5):
            now = loading.downloaded
            _progress(
                f"{loading.listing.title}: "
                + (" of ".join(map(decimal_size, now)) if now else "loading")
            )
    _progress("")
    print(f"{loading.listing.title}: {'failed' if loading.error else 'loaded'}", flush=True)
    return [str(loading.error)] if loading.error else []


def _progress(line: str) -> None:
    """Overwrite one line of the terminal."""
    print(f"\r{line:<70.70}\r", end="", file=sys.stderr, flush=True)
