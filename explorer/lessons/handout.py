"""A lesson as one HTML file, which needs no server and no network."""

import json
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

from markupsafe import Markup

from explorer.lessons import card
from explorer.lessons.lesson import Lesson, Stop
from explorer.lessons.reading import SHOWN
from explorer.lessons.rehearsal import Scene, Scenes
from explorer.lessons.still import still
from explorer.ui import assets
from explorer.ui.document import document
from explorer.ui.markup import h, join
from explorer.ui.words import worded

_IN_ORDER = "Answer each question before you read on, as the next one may build on it."


def handout(lesson: Lesson, scenes: Scenes, *, answers: bool) -> str:
    """With `answers`, the key. Without, the pictures that hold them come after all questions."""
    if answers:
        body = join(_answered(stop, scenes) for stop in lesson.stops)
    else:
        questions = [stop for stop in lesson.stops if stop.ask]
        body = join(
            (h("h2.part", "1. Predict"), h("p", _IN_ORDER)) if questions else None,
            (_asked(stop, scenes[stop, False]) for stop in lesson.stops),
            h("h2.part.apart", "2. Now find each answer in its picture") if questions else None,
            (_to_check(stop, scenes[stop, True]) for stop in questions),
        )
    top = h(
        "header",
        h("h1", h("bdi", lesson.title), ": the answers" if answers else None),
        h("p", lesson.about, dir="auto") if lesson.about else None,
        h("p.caption", "Made by GPT Explorer, which computed every picture and number in it."),
    )
    sheet = h("main.view.handout", top, body)
    return document(
        lesson.title, _styles(), [sheet, _scripts("<x-plot" in sheet)], _inline_font, "paper"
    )


def _asked(stop: Stop, scene: Scene) -> Markup:
    modes = ["veil-verdicts"] if stop.ask else []
    shown = _picture(scene, *modes, *(["veil-pictures"] if stop.veil else []))
    return _section(stop, card.words(stop, card.choices(stop, "p") if stop.ask else None), shown)


def _to_check(stop: Stop, scene: Scene) -> Markup:
    words = h("div.stop", h("h2", h("bdi", stop.title)), h("p", worded(stop.ask, {}), dir="auto"))
    return _section(stop, words, _picture(scene, "veil-verdicts"))


def _answered(stop: Stop, scenes: Scenes) -> Markup:
    scene = scenes[stop, bool(stop.ask)]
    outcome = scene.outcome
    remember = worded(stop.remember, outcome.fields if outcome else {})
    words = card.words(
        stop,
        outcome and card.revealed(stop, outcome, SHOWN),
        h("p.remember", remember, dir="auto") if remember else None,
    )
    return _section(stop, words, _picture(scene))


def _section(stop: Stop, *parts: Any) -> Markup:
    return h("section", h("p.caption", card.place(stop)), parts)


def _picture(scene: Scene, *modes: str) -> Markup:
    return h("div.frame", still(scene.blocks, ["in-lesson", *modes]))


def _styles() -> Markup:
    """The app's styles, always as on a laptop: a sheet of paper would count as a phone."""
    css = re.sub(r"@media \(max-width: \d+px\)", "@media not all", assets.style_sheet())
    return h("style", Markup(re.sub(r"@media \(min-width: \d+px\)", "@media all", css)))


def _scripts(with_charts: bool) -> Markup:
    """`still.js` and the modules that it needs, each under its own name in an import map."""
    modules = {}
    for path in assets.imported_by(assets.ASSETS / "still.js"):
        source = path.read_text(encoding="utf-8").replace('from "./', 'from "')
        source = source.replace("import.meta.url", "document.baseURI")
        modules[path.name] = _as_url(source.encode(), "text/javascript")
    start = 'import { finishStills } from "still.js"; finishStills();'
    return join(
        h("script", Markup(assets.plotly_script())) if with_charts else None,
        h("script", Markup(json.dumps({"imports": modules})), type="importmap"),
        h("script", Markup(start), type="module"),
    )


def _inline_font(file: Path) -> str:
    return _as_url(file.read_bytes(), "font/woff2")


def _as_url(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"
