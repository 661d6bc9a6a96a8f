"""A picture that fills in while its experiment runs. The page's next `show` takes its place."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from time import monotonic
from typing import Any

from markupsafe import Markup

from explorer.runtime.partial import EVERY_SECONDS, Watch, watching
from explorer.session.run import rehearsing
from explorer.ui import component, header


def filling(draw: Callable[[Any], Markup]) -> AbstractContextManager[None]:
    """Inside this block, show what `draw` makes of the partial results of each `compute`."""

    def sketch(partial: Any, done: float | None) -> None:
        if partial is not None:
            component.sketch(draw(partial), done or 0, header.stop_button())

    return _in_a_browser(Watch(sketch, since=monotonic() - EVERY_SECONDS))


def meanwhile(draw: Callable[[], Markup]) -> AbstractContextManager[None]:
    """Show what is known already, if the work in this block takes long enough to be noticed."""

    def sketch(*_: Any) -> None:
        component.sketch(draw(), None, header.stop_button())

    return _in_a_browser(Watch(sketch, since=monotonic(), drawn=object()))


def _in_a_browser(watch: Watch) -> AbstractContextManager[None]:
    return nullcontext() if rehearsing() else watching(watch)
