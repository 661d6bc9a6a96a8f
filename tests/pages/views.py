"""Every view of the app: each tab as it opens, and the further states that a page's tests list."""

from importlib import import_module

from explorer.lessons.pages import DECLARED
from explorer.site import PAGES
from explorer.ui.settings import REFERENCE_TABS

SLOW_TABS = {"temperatures", "race", "window", "cause", "passes"}  # each takes many passes


def tabs_of(path):
    panel = DECLARED[path].settings.get("panel")
    return (
        [{"panel": name} for name in panel.options if name not in REFERENCE_TABS] if panel else [{}]
    )


def views_of(path):
    return tabs_of(path) + import_module(f"tests.pages.test_{PAGES[path].folder}").VIEWS


def is_slow(view):
    return view.get("panel") in SLOW_TABS
