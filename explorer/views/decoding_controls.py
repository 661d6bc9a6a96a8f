"""The decoding page's buttons, and looking up a word."""

from typing import Any

from markupsafe import Markup

from core.branches import MAX_STEPS, Move
from core.decoding_checks import next_word
from core.errors import InputError
from explorer.ui import controls
from explorer.ui.markup import h, token
from explorer.ui.words import chance, ordinal, say
from explorer.views.moment import Moment
from explorer.views.paths import written

FAST_STEPS = 10


def transport(now: Moment) -> Markup:
    button, going, begun = controls.button, not now.ended, bool(now.path)
    step = now.then(Move(now.draw.token_id))
    return h(
        "div.transport",
        button("Back", "", "ArrowLeft", id="back", enabled=begun, steps=written(now.path[:-1])),
        button("Step", "primary", "ArrowRight", id="step", enabled=going, steps=step["steps"]),
        _player("Play", "Space", "step", ms=600),
        _player("Fast", "f", "burst", ms=50),
        button("Reset", "", "0", id="reset", enabled=begun, steps=""),
        button("", "unseen", id="burst", enabled=going, steps=written(now.path), more=FAST_STEPS),
        id="transport",
    )


def _player(label: str, key: str, target: str, ms: int) -> Markup:
    """A button that presses another one over and over."""
    return h(
        "button.button",
        h("span.idle", label),
        h("span.busy", "Pause"),
        data_play=target,
        data_ms=ms,
        aria_keyshortcuts=key,
        title=f"Key: {key}",
    )


def looked_up(now: Moment) -> Markup:
    found: Any = None if now.ended else h("span.aside", "Click a bar to force its token.")
    if now.word and not now.ended:
        try:
            word = next_word(now.writer.model, now.context.ids, now.word)
        except InputError as error:
            return h("p.lookup", str(error), id="lookup")
        first, room = word.ids[0], MAX_STEPS - len(now.path)
        forced = (*now.path, *(Move(piece, True) for piece in word.ids[:room]))
        found = [
            say(
                "{token}{part} is **{rank}**, at {share}. ",
                token=token(word, 0),
                part=f", the first of {len(word)} tokens," * (len(word) > 1),
                rank=ordinal(now.context.next.rank(first)),
                share=chance(float(now.context.next.probs[first])),
            ),
            controls.button("Force it", "small", steps=written(forced), word=None),
        ]
    return h("p.lookup", found, id="lookup", role="status")
