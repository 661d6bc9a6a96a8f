"""What each page accepts, and drawing one."""

from collections.abc import Callable, Iterator
from importlib import import_module

from core.catalog import Listing
from explorer.lessons import settings as lesson_settings
from explorer.lessons.lesson import Lesson, Stop, as_address
from explorer.lessons.measures import MEASURES
from explorer.lessons.reading import mistake
from explorer.session.action import Action
from explorer.session.declared import Declared
from explorer.session.run import here
from explorer.session.visit import Visit
from explorer.site import PAGES
from explorer.ui import component, header, reference
from explorer.ui import settings as shared_settings

_OWN = {
    path: import_module(f"explorer.views.{page.folder}.settings") for path, page in PAGES.items()
}
DECLARED = {path: Declared.of(own, shared_settings, lesson_settings) for path, own in _OWN.items()}
# A stop sets its page up. It cannot move the lesson, or begin to present or to teach.
_NOT_FOR_STOPS = Declared.of(lesson_settings)
_STEERING = {*_NOT_FOR_STOPS.settings, *_NOT_FOR_STOPS.commands, "lesson", "present"}


def draw(run_script: Callable[[], object]) -> None:
    """Show the open tab of this run's page."""
    if header.open_tab() == "why":  # it needs no text and no model, so no script either
        why = import_module(f"explorer.views.{PAGES[here().page].folder}.why")
        reference.why(why.WHY, why.FORMULA)
    else:
        with component.explained():
            run_script()


def mistakes_in(lesson: Lesson) -> list[str]:
    """The settings, commands and measures of a lesson that this server cannot use."""
    return [
        mistake(lesson.file, number, stop.id, *found)
        for number, stop in enumerate(lesson.stops, 1)
        for found in _mistakes(stop)
    ]


def models_of(stop: Stop) -> list[Listing]:
    """The models in the pickers of a stop's page, before its reveal and after."""
    visit, found = Visit(DECLARED), []
    for settings in stop.setup, stop.setup | stop.after:
        visit.open(stop.page, as_address(settings))
        pickers = (DECLARED[stop.page].settings[name] for name in PAGES[stop.page].models)
        found += [visit.get(stop.page, picker) for picker in pickers]
    return found


def _mistakes(stop: Stop) -> Iterator[tuple[str, str]]:
    if stop.measure is not None and stop.measure not in MEASURES:
        yield "measure", f"It must be one of {', '.join(MEASURES)}."
    for field, table in ("setup", stop.setup), ("after", stop.after), ("do", stop.do):
        for name, raw in as_address(table).items():
            visit = Visit(DECLARED)
            if name in _STEERING:
                visit.note("A stop cannot change this.")
            elif field == "do":
                visit.apply(stop.page, Action(do={name: raw}))
            else:
                visit.open(stop.page, {name: raw})
            for note in visit.notes:
                yield f"{field}.{name}", note.removesuffix(", so it was left out.")
