"""What Share offers: a link to the stop or to the view, or the view as a stop for a lesson file.

None of them holds an answer, or the right to teach a class.
"""

from zlib import crc32

import tomli_w
from markupsafe import Markup

from explorer.lessons.lesson import Stop
from explorer.lessons.settings import STOP
from explorer.session import links
from explorer.session.action import Action
from explorer.session.here import Here
from explorer.session.settings import Keep, Sentence
from explorer.site import PAGES
from explorer.ui import controls
from explorer.ui.markup import NOTHING, h, join
from explorer.ui.settings import LESSON, SHARING
from explorer.ui.share import link_and_code
from explorer.ui.words import caption

_QUESTION = """\
# To ask for a prediction, fill these lines in and delete each # in front of them.
# ask = "…?"
# choices.a = "…"
# choices.b = ["…", "why that is wrong"]
# answer = "a"
# explain = "…"
# veil = true
"""


def toggle(here: Here) -> Action:
    if here[SHARING]:
        return SHARING.reset()
    return SHARING.to("stop" if _stop(here) else "view")


def panel(here: Here) -> Markup:
    if not here[SHARING]:
        return NOTHING
    visit, page, stop = here.visit, here.page, _stop(here)
    options = {name: label for name, label in SHARING.options.items() if stop or name != "stop"}
    chosen = here[SHARING] if here[SHARING] in options else "view"
    private = links.uses(visit, page, Keep.PRIVATE)
    remark = "The text that you uploaded or pasted is not in it." if private else None
    if stop and chosen == "stop":
        body = link_and_code(page, dict(LESSON(stop.key).do), "It holds none of your answers.")
    elif chosen == "view":
        talk = links.uses(visit, page, Keep.SHARE)
        warning = "Anyone who has this link can read the conversation." if talk else None
        body = link_and_code(page, links.for_sharing(visit, page), remark, warning)
    else:
        text = as_stop(here)
        body = join(
            caption("Paste this stop at the end of your lesson file."),
            h("textarea", readonly=True, data_value=text, aria_label="Stop", id="link"),
            h("button.button.primary", "Copy stop", data_copy="link"),
            remark and caption(remark),
        )
    return h(
        "div.share",
        controls.segments(SHARING, options, chosen),
        body,
        controls.button("Close", SHARING.reset(), key="Escape"),
        role="dialog",
        aria_label="Share",
    )


def as_stop(here: Here) -> str:
    """The view as a stop that works as it is. Its question is left to the instructor."""
    page, panel = PAGES[here.page], here.panel
    sentence = here.visit.declared[page.path].settings.get("text")
    setup = {"text": here[sentence]} if isinstance(sentence, Sentence) else {}
    setup |= links.for_sharing(here.visit, page.path)
    stop = {
        "id": f"{page.path or 'home'}-{crc32(links.query(setup).encode()) % 10_000}",
        "title": panel.options[here[panel]] if panel else page.title,
        "page": page.path,
        "look": page.question,
    }
    settings = "".join(f"setup.{tomli_w.dumps({name: raw})}" for name, raw in setup.items())
    return f"\n[[stop]]\n{tomli_w.dumps(stop)}{settings}{_QUESTION}"


def _stop(here: Here) -> Stop | None:
    stop = here[STOP]
    return stop if stop and stop.page == here.page else None
