"""`gpt-explorer check`: fetch the lessons' models, then run every stop and page."""

import logging
import sys
from collections.abc import Iterator, Sequence

from core.catalog import Listing
from core.errors import DamagedError
from explorer.lessons import pages
from explorer.lessons.lesson import Lesson
from explorer.lessons.reading import mistake
from explorer.lessons.rehearsal import Scenes, rehearse
from explorer.runtime import library
from explorer.serve.visitor import Visitor
from explorer.site import PAGES
from explorer.ui.words import decimal_size


def check(lessons: Sequence[Lesson], *, with_pages: bool) -> bool:
    _, problems = rehearse_all(lessons)
    if with_pages and not problems:
        problems += _problems_of_pages()
    if problems:
        print("\nNot ready:", *problems, sep="\n  ")
        return False
    stops = sum(len(lesson.stops) for lesson in lessons)
    ran = f"{len(PAGES)} pages and {stops}" if with_pages else f"{stops}"
    print(f"\nReady: all {ran} lesson stops ran. No network is needed now.")
    return True


def rehearse_all(lessons: Sequence[Lesson]) -> tuple[Scenes, list[str]]:
    """Every stop of these lessons, with progress in the terminal; and all that went wrong."""
    logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True
    stops = [(lesson, *numbered) for lesson in lessons for numbered in enumerate(lesson.stops, 1)]
    needed = dict.fromkeys(model for *_, stop in stops for model in pages.models_of(stop))
    scenes: Scenes = {}
    problems = next(filter(None, map(_fetch, needed)), [])
    for lesson, number, stop in () if problems else stops:
        _progress(f"{lesson.title}: {stop.title}")
        found: dict[str, str] = {}
        for revealed in (False, True) if stop.ask else (False,):
            scene = rehearse(stop, revealed=revealed, download=True, notice=_notice)
            scenes[stop, revealed] = scene
            found = {said: field for field, said in scene.problems} | found
        problems += [mistake(lesson.file, number, stop.id, f, said) for said, f in found.items()]
    _progress("")
    return scenes, problems


def _problems_of_pages() -> Iterator[str]:
    for path, page in PAGES.items():
        _progress(page.title)
        yield from (f"{page.title}: {problem}" for problem in Visitor(path, {}).problems)
    _progress("")


def _notice(what: str | None, _: float | None) -> None:
    if what and what.startswith("Downloading"):
        _progress(what)


def _fetch(listing: Listing) -> list[str]:
    loading = library.load(listing)
    for retry in (False, True):  # the second try replaces a damaged file
        loading = library.load(listing, retry=retry and isinstance(loading.error, DamagedError))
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
