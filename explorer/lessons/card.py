"""The lesson's card: a stop's question, and then its outcome."""

from markupsafe import Markup

from explorer.lessons.measures import measure
from explorer.lessons.settings import ANSWER, SHOWN, STOP
from explorer.lessons.stops import STOPS, Stop
from explorer.ui.component import attempt
from explorer.ui.controls import button
from explorer.ui.markup import h
from explorer.ui.settings import LESSON
from explorer.ui.words import say


def card(stop: Stop, given: str | None, page: str) -> Markup:
    """The card of a stop, for a student who has `given` this answer and is on this `page`."""
    return h(
        "aside.lesson",
        h(
            "header",
            h("span", f"Lesson · stop {stop.number} of {len(STOPS)}"),
            button("Leave", STOP.reset(), "quiet"),
        ),
        h("progress", value=stop.number, max=len(STOPS), aria_label="Lesson progress"),
        h("h2", stop.title),
        h("p", say(stop.look)),
        None if page == stop.page else button("Return to this stop", LESSON(stop.id)),
        h("p.ask", say(stop.ask)),
        _question(stop) if given is None else attempt(lambda: _outcome(stop, given)),
        _footer(stop, "primary" if given else ""),
        aria_label="Guided lesson",
    )


def _footer(stop: Stop, onward: str) -> Markup:
    before, after = stop.neighbour(-1), stop.neighbour(1)
    back = button("Back", LESSON((before or stop).id), enabled=before is not None)
    if after:
        return h("footer", back, button("Next", LESSON(after.id), onward))
    again = button("Start again", LESSON("restart"))
    return h("footer", back, again, button("Finish", STOP.reset(), onward))


def _question(stop: Stop) -> Markup:
    choices = (
        button(say(text), ANSWER(name), "choice") for name, (text, _) in stop.choices.items()
    )
    return h("div.choices", choices, button("Just show me", ANSWER(SHOWN), "quiet"))


def _outcome(stop: Stop, given: str) -> Markup:
    right, values = measure(stop)
    marks = {given: ("wrong", "✗ "), right: ("right", "✓ ")}
    choices = (
        h(f"p.choice.{marks[name][0]}", marks[name][1], say(text))
        for name, (text, _) in stop.choices.items()
        if name in marks
    )
    reason = (
        None if given in (right, SHOWN) else h("p.reason", say(stop.choices[given][1], **values))
    )
    explanation = h("p", say(stop.explain, **values))
    return h("div.choices", choices, h("div.outcome", reason, explanation, role="status"))
