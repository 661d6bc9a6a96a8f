"""The end of a lesson: predictions beside results, what to remember, and a file to hand in."""

from base64 import b64encode
from collections.abc import Mapping

from markupsafe import Markup

from explorer.lessons.card import Tally
from explorer.lessons.lesson import Lesson, Stop
from explorer.lessons.outcomes import Outcome
from explorer.lessons.saved import Progress
from explorer.ui.controls import button
from explorer.ui.markup import h, join, picture
from explorer.ui.settings import LESSON
from explorer.ui.spreadsheet import as_csv
from explorer.ui.words import worded

Outcomes = Mapping[Stop, Outcome]  # of the stops that have been revealed


def table(
    screen: Stop, progress: Progress, outcomes: Outcomes, tallies: Mapping[str, Tally] | None
) -> Markup:
    """One screen of the recap. With `tallies`, it is a live class's."""

    def prediction(stop: Stop, right: str) -> Markup:
        if tallies is not None:
            if not (tally := tallies.get(stop.key)):
                return h("span.skipped", "Nobody answered")
            return h("span", f"{tally.get(right, 0):,} of {sum(tally.values()):,} were right")
        given = progress.given(stop) or ""
        if given not in stop.choices:
            return h("span.skipped", "No prediction")
        style, mark = ("right", "✓ ") if given == right else ("wrong", "✗ ")
        return h(f"span.{style}", mark, worded(stop.choices[given].says, {}))

    def row(stop: Stop) -> Markup:
        found = outcomes.get(stop)
        remember = worded(stop.remember, found.fields if found else {})
        cells = h("td"), h("td")
        if found:
            result = worded(stop.choices[found.right].says, {})
            cells = _cell(said, prediction(stop, found.right)), _cell("The result", result)
        elif stop.ask:  # what to remember would give its answer away
            remember = worded(stop.ask, {})
            cells = h("td", button("Go to this stop", LESSON(stop.key), "small")), h("td")
        return h("tr", h("th", h("b", stop.title), remember, scope="row", dir="auto"), cells)

    said = "Your prediction" if tallies is None else "The class"
    head = h("tr", (h("th", x, scope="col") for x in ("What to remember", said, "The result")))
    rows = h("table", h("thead", head), h("tbody", map(row, screen.recaps)))
    return picture(
        h("div.scroll", rows, tabindex=0, role="group", aria_label="Recap"), style="recap"
    )


def summary(lesson: Lesson, progress: Progress, outcomes: Outcomes) -> Markup:
    """How the student did, and their file."""
    given = {stop: name for stop in outcomes if (name := progress.given(stop)) in stop.choices}
    right = sum(name == outcomes[stop].right for stop, name in given.items())
    score = f"Predictions made: {len(given)}. Right: {right}."
    if right < len(given):
        score += " A wrong prediction is the best way to learn something."
    file = f"data:text/csv;base64,{b64encode(hand_in(lesson, progress, outcomes)).decode()}"
    name = f"{lesson.name}-answers.csv"
    return join(h("p", score), h("a.button", "Save a file to hand in", href=file, download=name))


def hand_in(lesson: Lesson, progress: Progress, outcomes: Outcomes) -> bytes:
    """The student's predictions beside the results, as CSV."""

    def row(stop: Stop) -> list[str]:
        asked = [lesson.title, stop.title, plain(stop.ask)]
        if (found := outcomes.get(stop)) is None:
            return [*asked, "", "", "not answered", ""]
        given = progress.given(stop) or ""
        chosen = plain(stop.choices[given].says) if given in stop.choices else ""
        mark = "right" if given == found.right else "wrong" if chosen else "no prediction"
        result = plain(stop.choices[found.right].says)
        return [*asked, chosen, result, mark, found.say(stop.remember).striptags()]

    head = ["lesson", "stop", "question", "prediction", "result", "mark", "what to remember"]
    return as_csv([head, *(row(stop) for stop in lesson.stops if stop.ask)])


def plain(text: str) -> str:
    """A sentence from a lesson file, without the marks around its terms."""
    return worded(text, {}).striptags()


def _cell(label: str, content: Markup) -> Markup:
    return h("td", content, data_label=label, dir="auto")
