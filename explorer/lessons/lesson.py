"""The guided lesson: its stops, read from lesson.toml, and a student's way through them."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from core.errors import InputError
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import h, join
from explorer.ui.words import say

SHOWN = "shown"  # the answer of someone who revealed without choosing


@dataclass(frozen=True)
class Stop:
    id: str
    title: str
    page: str
    look: str
    ask: str
    choices: dict[str, list[str]]  # name: [what it says, why it is wrong if it is]
    explain: str
    answer: str | None = None  # if None, the measure gives it
    measure: str | None = None
    setup: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)  # what changes once it is answered
    veil: bool = False  # the picture would give the answer away


_DATA = tomllib.loads(Path(__file__).with_name("lesson.toml").read_text(encoding="utf-8"))
STOPS = {entry["id"]: Stop(**entry) for entry in _DATA["stop"]}
_ORDER = list(STOPS)


def current() -> Stop | None:
    return STOPS.get(state.choice("stop", ["", *STOPS]))


def is_on_page(stop: Stop) -> bool:
    return state.visit().page == stop.page


def _answers() -> dict[str, str]:
    pairs = (pair.partition(".") for pair in state.text("answers").split("_"))
    return {
        id: given for id, _, given in pairs if id in STOPS and given in (SHOWN, *STOPS[id].choices)
    }


def answer(stop: Stop) -> str | None:
    return _answers().get(stop.id)


def _record(stop: Stop, given: str | None) -> None:
    answers = _answers() | {stop.id: given}
    state.put(answers="_".join(f"{id}.{a}" for id, a in answers.items() if a) or None)


def _neighbour(stop: Stop, offset: int) -> str | None:
    at = _ORDER.index(stop.id) + offset
    return _ORDER[at] if 0 <= at < len(_ORDER) else None


def click(stop: Stop, key: str) -> None:
    """A clicker's next reveals, then moves on. Reset starts the stop afresh."""
    if key == "next" and answer(stop) is None:
        state.put(answer=SHOWN)
    elif key == "reset":
        _record(stop, None)
        state.put(lesson=stop.id)
    else:
        state.put(lesson=_neighbour(stop, 1 if key == "next" else -1))


def obey() -> str | None:
    """Act on `lesson=` (go to a stop) or `answer=`. If either came, returns the stop's page."""
    wanted, given, stop = state.take("lesson"), state.take("answer"), current()
    if wanted == "restart":
        state.put(answers=None)
    if wanted in ("resume", "restart"):
        wanted = next((id for id in STOPS if id not in _answers()), _ORDER[-1])
    if wanted in STOPS:
        stop = STOPS[wanted]
    elif stop and given in (SHOWN, *stop.choices):
        _record(stop, given)
    else:
        if wanted is not None:
            state.note("The lesson has no such stop.")
        return None
    settings = {"stop": stop.id, "model": None, "bert": None} | stop.setup
    state.open_page(stop.page, settings | (stop.after if answer(stop) else {}), reset=True)
    return stop.page


def card(stop: Stop) -> Markup:
    number, given = _ORDER.index(stop.id) + 1, answer(stop)
    try:
        body = _question(stop) if given is None else _outcome(stop, given)
    except InputError as error:
        body = ui.message(error)
    before, after = _neighbour(stop, -1), _neighbour(stop, 1)
    onward = "primary" if given else ""
    return h(
        "aside.lesson",
        h(
            "header",
            h("span", f"Lesson · stop {number} of {len(STOPS)}"),
            controls.button("Leave", "quiet", stop=None),
        ),
        h("progress", value=number, max=len(STOPS), aria_label="Lesson progress"),
        h("h2", stop.title),
        h("p", say(stop.look)),
        None if is_on_page(stop) else controls.button("Return to this stop", lesson=stop.id),
        h("p.ask", say(stop.ask)),
        body,
        h(
            "footer",
            controls.button("Back", enabled=before is not None, lesson=before),
            controls.button("Next", onward, lesson=after)
            if after
            else [
                controls.button("Start again", lesson="restart"),
                controls.button("Finish", onward, stop=None),
            ],
        ),
        aria_label="Guided lesson",
    )


def _question(stop: Stop) -> Markup:
    choices = (
        controls.button(say(text), "choice", answer=name)
        for name, (text, _) in stop.choices.items()
    )
    return h("div.choices", choices, controls.button("Just show me", "quiet", answer=SHOWN))


def _outcome(stop: Stop, given: str) -> Markup:
    from explorer.lessons.measures import measure

    right, values = measure(stop)
    marks = {given: ("wrong", "✗ "), right: ("right", "✓ ")}
    choices = (
        h(f"p.choice.{marks[name][0]}", marks[name][1], say(text))
        for name, (text, _) in stop.choices.items()
        if name in marks
    )
    wrong = given not in (right, SHOWN) and say(stop.choices[given][1], **values)
    explanation = join(wrong and h("p.reason", wrong), h("p", say(stop.explain, **values)))
    return h("div.choices", choices, h("div.outcome", explanation, role="status"))
