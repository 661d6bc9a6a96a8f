"""A student's way through a lesson: going to a stop, answering it, and leaving."""

from explorer.lessons import catalog
from explorer.lessons.catalog import LESSONS
from explorer.lessons.lesson import Stop, as_address
from explorer.lessons.reading import RESTART, SHOWN
from explorer.lessons.saved import own_progress, progress_of
from explorer.lessons.settings import ANSWER, BOOKMARKED, LEAVE, SAVED, STOP
from explorer.session.action import Action
from explorer.session.commands import Request
from explorer.session.declared import Address
from explorer.session.here import Here
from explorer.session.settings import Position, Text
from explorer.session.visit import Values
from explorer.ui.settings import BERT_MODEL, DOWNLOAD, GPT_MODEL, LESSON, ModelChoice

COMMANDS = BOOKMARKED, SAVED, LESSON, ANSWER, LEAVE  # in the order in which a link's are obeyed
_USUAL_MODELS: Values = {picker: picker.default for picker in (GPT_MODEL, BERT_MODEL)}


def obey(here: Here) -> str | None:
    """Carry out the lessons' commands. Returns the page that they lead to, if any."""
    page = None
    for request in sorted(here.requests(*COMMANDS), key=lambda r: COMMANDS.index(r.command)):
        here.complete(request)
        page = _obey(here, request)
    return page


def _obey(here: Here, request: Request) -> str | None:
    progress, stop, held = own_progress(here.visit), here[STOP], here.visit.held
    if request.command is BOOKMARKED:
        progress.add_bookmarked(request.argument)
    elif request.command is SAVED:
        progress.add_stored(request.argument)
        if "linked lesson" in held:  # where it leads, and what is revealed there, may now differ
            return _go_to(here, held.pop("linked lesson"))
    elif request.command is LESSON:
        held.pop("linked lesson", None)
        if here.seq == 0:
            held["linked lesson"] = request.argument
        return _go_to(here, request.argument)
    elif request.command is LEAVE:
        here.visit.change(here.page, {STOP: None, **held.pop("own models", _USUAL_MODELS)})
    elif request.command is ANSWER and stop and request.argument in (SHOWN, *stop.choices):
        return answer(here, stop, request.argument)
    return None


def _go_to(here: Here, wanted: str) -> str | None:
    """`wanted` is a stop's key, a lesson's name, or `resume`. `restart` may stand for the stop."""
    progress = progress_of(here.visit)
    if stop := catalog.find(wanted):
        return enter(here, stop)
    name = wanted.removesuffix(RESTART).removesuffix(":")
    if wanted in ("resume", RESTART):
        name = progress.latest if progress.latest in LESSONS else catalog.LECTURE
    lesson = LESSONS.get(wanted) or LESSONS.get(name)
    if lesson is None:
        here.note("This server has no such lesson or stop.")
        return None
    if wanted.rpartition(":")[2] == RESTART:
        progress.forget(*lesson.stops)
        progress.visit(lesson.main_stops[0])
    here.visit.held["resumed at"] = here.seq if progress.is_begun(lesson) else None
    return enter(here, progress.place(lesson))


def has_just_resumed(here: Here) -> bool:
    return here.visit.held.get("resumed at") == here.seq


def answer(here: Here, stop: Stop, given: str) -> str | None:
    """Record the first answer at a stop, and reveal it. What the student has typed stays."""
    progress = progress_of(here.visit)
    if not progress.is_open(stop):
        return None
    typed = own_texts(here, stop)
    progress.answers[stop.key] = given
    return enter(here, stop, typed)


def enter(here: Here, stop: Stop, typed: Address | None = None) -> str:
    """Set a stop's page up, with any `typed` texts in place of its own. Returns its path."""
    visit = here.visit
    if here[STOP] is None:
        visit.held["own models"] = {picker: here[picker] for picker in _USUAL_MODELS}
    visit.change(stop.page, {STOP: stop, **_USUAL_MODELS})
    if stop.is_recap:
        return stop.page
    declared, settings = visit.declared[stop.page].settings, _settings(here, stop)
    if typed:  # the stop's own positions are those of another text
        settings = {n: x for n, x in settings.items() if not isinstance(declared.get(n), Position)}
    visit.open(stop.page, settings | (typed or {}))
    if not progress_of(visit).is_open(stop):
        visit.apply(stop.page, Action(do=as_address(stop.do)))
    visit.held["unfolding"] = any(request.command.unfolds for request in visit.requests)
    for name, raw in settings.items():
        if isinstance(declared.get(name), ModelChoice):  # a stop's own needs no further consent
            visit.apply(stop.page, DOWNLOAD(raw))
    return stop.page


def is_unfolding(here: Here) -> bool:
    """Whether the reveal is still playing out on its page. The card then keeps its answer back."""
    return bool(here.visit.held.get("unfolding"))


def end_unfolding(here: Here) -> bool:
    """Note that the stop's page is at rest. True if the card has been waiting for that."""
    with here.visit.lock:
        return here.seq == here.visit.seq and bool(here.visit.held.pop("unfolding", False))


def own_texts(here: Here, stop: Stop) -> Address:
    """What the student has typed on a stop's page, in place of the stop's own words."""
    visit, settings = here.visit, _settings(here, stop)
    boxes = [s for s in visit.declared[stop.page].settings.values() if isinstance(s, Text)]
    return {
        box.name: text
        for box in boxes
        if box not in visit.shared
        and (text := visit.get(stop.page, box)) != settings.get(box.name, box.default)
        and text.strip()  # an empty box would leave the reveal without its picture
    }


def shows_the_answer(here: Here, stop: Stop) -> bool:
    """Whether the page's picture would give the answer away, as it is now set up."""
    declared, before = here.visit.declared[stop.page].settings, as_address(stop.setup)
    now = {name: s.write(here[s]) for name in stop.after if (s := declared.get(name))}
    changes = {n: raw for n, raw in as_address(stop.after).items() if before.get(n) != raw}
    return stop.veil or bool(changes and changes.items() <= now.items())


def _settings(here: Here, stop: Stop) -> Address:
    is_open = progress_of(here.visit).is_open(stop)
    return as_address(stop.setup if is_open else stop.setup | stop.after)
