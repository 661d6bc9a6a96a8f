"""A class's screen as its phones show it. `assets/following.js` adds each student's own choice."""

from collections.abc import Collection, Sequence

from markupsafe import Markup

from explorer.lessons import card
from explorer.lessons.card import Tally
from explorer.lessons.catalog import lesson_of
from explorer.lessons.lesson import RECAP, Stop
from explorer.lessons.outcomes import Outcome
from explorer.lessons.reading import SHOWN
from explorer.lessons.still import still
from explorer.session.links import query
from explorer.ui.markup import NOTHING, h, join
from explorer.ui.settings import LESSON


def question(stop: Stop, outcome: Outcome | None, tally: Tally, closed: Collection[str]) -> Markup:
    if stop.is_recap:
        return _own_recap(stop)
    if not stop.ask:
        return NOTHING
    own = h("p.caption", id="own", role="status", data_filled_by_script=True)
    if outcome is None:
        return (card.unfolding(stop) if stop.key in closed else card.choices(stop)) + own
    reasons = (card.reason(stop, outcome, name) for name in stop.choices if name != outcome.right)
    return join(card.revealed(stop, outcome, SHOWN, tally, reasons), own)


def screen(
    stop: Stop, asked: Markup, blocks: Sequence[Markup], modes: Sequence[str], wander: str
) -> Markup:
    """A stop's words, and the projector's picture."""
    heading = h("header", h("bdi", lesson_of(stop).title), h("span", card.place(stop)))
    away = None if stop.is_recap else h("a.button", "Try it with your own text", href=wander)
    words = h(
        "aside.lesson", heading, card.words(stop, asked), h("footer", away), data_key=stop.key
    )
    return words + still(blocks, modes)


def ended(last: Stop | None) -> Markup:
    return h("div.waiting", h("p", "The class has ended."), last and _own_recap(last))


def _own_recap(stop: Stop) -> Markup:
    address = query(LESSON(f"{stop.lesson}:{RECAP}").do)
    return h("a.button.primary", "Your own recap, to hand in", href=f"./{address}")
