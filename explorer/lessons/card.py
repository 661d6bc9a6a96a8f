"""A lesson's card: a stop's question, and then its outcome."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from markupsafe import Markup

from explorer.lessons.catalog import LESSONS, lesson_of
from explorer.lessons.lesson import Lesson, Stop
from explorer.lessons.outcomes import Outcome
from explorer.lessons.reading import RESTART, SHOWN
from explorer.lessons.saved import Progress
from explorer.lessons.settings import ANSWER, LEAVE
from explorer.ui.controls import button, menu
from explorer.ui.markup import h, join
from explorer.ui.settings import LESSON
from explorer.ui.words import worded

Tally = Mapping[str, int]  # how many of a live class made each choice


def lessons_menu(progress: Progress) -> Markup:
    def entry(lesson: Lesson) -> Markup:
        length = f" · {lesson.minutes} min" if lesson.minutes else None
        about = lesson.about
        if progress.is_begun(lesson):
            about = f"Resume at “{progress.place(lesson).title}”"
        words = h("b", lesson.title, length, dir="auto"), h("span", about, dir="auto")
        return h("button", words, action=LESSON(f"{lesson.name}:"))

    live = h("a", "Join a class", href="./join"), h("a", "Teach a live class", href="./teach")
    return menu("Lessons", map(entry, LESSONS.values()), h("p.live", live), style="lessons")


def card(stop: Stop, progress: Progress, body: Markup, banner: Any, beside: Any = None) -> Markup:
    """The frame around a stop's words: the list of stops above them, Back and Next below."""
    lesson = lesson_of(stop)
    before, after = lesson.neighbour(stop, -1), lesson.neighbour(stop, 1)
    style = "" if progress.is_open(stop) else "primary"
    back = button("Back", LESSON((before or stop).key), enabled=before is not None)
    onward = button("Next", LESSON(after.key), style) if after else button("Finish", LEAVE(), style)
    done = lesson.route.index(stop) + 1
    return h(
        "aside.lesson",
        h(
            "header",
            _stops_menu(stop, progress),
            button("End class" if progress.is_final else "Leave", LEAVE(), "quiet"),
        ),
        h("progress", value=done, max=len(lesson.route), aria_label="Lesson progress"),
        banner,
        body,
        h("footer", back, beside, onward),
        aria_label="Lesson",
    )


def place(stop: Stop) -> str:
    """Where a stop stands in its lesson."""
    main = lesson_of(stop).main_stops
    if stop in main:
        return f"Stop {main.index(stop) + 1} of {len(main)}"
    return "The end" if stop.is_recap else "An optional stop"


def words(stop: Stop, *parts: Any) -> Markup:
    """A stop's title and question, in the lesson's language, and then the `parts`."""
    return h(
        "div.stop",
        h("h2", h("bdi", stop.title)),
        h("p", worded(stop.look, {}), dir="auto") if stop.look else None,
        h("p.ask", worded(stop.ask, {}), dir="auto") if stop.ask else None,
        parts,
        lang=lesson_of(stop).language,
    )


def choices(stop: Stop, tag: str = "button") -> Markup:
    """The choices of an open question. As buttons, they answer it."""
    listed = (
        h(
            f"{tag}.choice",
            worded(said, {}),
            action=ANSWER(name) if tag == "button" else None,
            data_choice=name,
            dir="auto",
        )
        for name, (said, _) in stop.choices.items()
    )
    return h("div.choices", listed)


def unfolding(stop: Stop) -> Markup:
    """What stands in for the answer while the picture is still finding it."""
    waiting = h("p.caption", "Watch the picture. The answer comes when it is done.", role="status")
    return choices(stop, "p") + waiting


def revealed(
    stop: Stop, outcome: Outcome, given: str, tally: Tally | None = None, reasons: Any = None
) -> Markup:
    """The right choice beside the one `given`, or beside the whole room's, and the explanation."""
    listed = (
        _marked(stop, name, outcome.right, given, tally)
        for name in stop.choices
        if tally is not None or name in (given, outcome.right)
    )
    wrong = given not in (outcome.right, SHOWN)
    return join(
        h("div.choices", listed),
        h(
            "div.outcome",
            reason(stop, outcome, given) if wrong else reasons,
            h("p", outcome.say(stop.explain), dir="auto"),
            role="status",
        ),
    )


def reason(stop: Stop, outcome: Outcome, name: str) -> Markup | None:
    """Why a choice is wrong, if the lesson says."""
    why_not = stop.choices[name].why_not
    return h("p.reason", outcome.say(why_not), dir="auto", data_choice=name) if why_not else None


def start_again(lesson: Lesson, style: str = "") -> Markup:
    return button("Start again", LESSON(f"{lesson.name}:{RESTART}"), style)


def _marked(stop: Stop, name: str, right: str, given: str, tally: Tally | None) -> Markup:
    style, mark = {given: ("wrong", "✗ "), right: ("right", "✓ ")}.get(name, ("", ""))
    said = h("span", mark, worded(stop.choices[name].says, {}))
    if tally is None:
        return h(f"p.choice.{style}", said, dir="auto")
    votes = tally.get(name, 0)
    share = votes / max(1, sum(tally.values()))
    count = h("b.votes", f"{votes:,}", title=f"{share:.0%} of the class")
    bar = f"--share:{share:.3f}"
    return h(f"p.choice.tallied.{style}", said, count, style=bar, data_choice=name, dir="auto")


def _stops_menu(current: Stop, progress: Progress) -> Markup:
    lesson = lesson_of(current)
    stops = *lesson.stops, lesson.recap[0]
    listed = (_entry(stop, bool(progress.given(stop)), stop is current) for stop in stops)
    again = None if progress.is_final else start_again(lesson)
    return menu(place(current), h("b", lesson.title), listed, again, style="stops")


@cache
def _entry(stop: Stop, is_answered: bool, is_current: bool) -> Markup:
    main = lesson_of(stop).main_stops
    return h(
        "button",
        h("span", main.index(stop) + 1 if stop in main else None),
        h("bdi", "Recap" if stop.is_recap else stop.title),
        h("span", "answered" if is_answered else "optional" if stop.optional else None),
        action=LESSON(stop.key),
        aria_current="step" if is_current else None,
    )
