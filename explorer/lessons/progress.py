"""A student's way through the lesson: going to a stop, and answering it."""

from explorer.lessons.settings import ANSWER, ANSWERS, SHOWN, STOP
from explorer.lessons.stops import STOPS, Stop
from explorer.session.action import Action
from explorer.session.here import Here
from explorer.ui.settings import BERT_MODEL, DOWNLOAD, GPT_MODEL, LESSON


def current(here: Here) -> Stop | None:
    return STOPS.get(here[STOP])


def obey(here: Here) -> str | None:
    """Carry out the lesson's commands. Returns the page that they lead to, if any."""
    page = None
    for request in here.requests(LESSON, ANSWER):
        here.complete(request)
        stop = current(here)
        if request.command is LESSON:
            page = _go_to(here, request.argument)
        elif stop and request.argument in (SHOWN, *stop.choices):
            page = answer(here, stop, request.argument)
    return page


def answer(here: Here, stop: Stop, given: str | None) -> str:
    """Record an answer, or with None forget it, and set the stop up to match."""
    answers = {id: old for id, old in here[ANSWERS].items() if id != stop.id}
    here.put(ANSWERS.to(answers | {stop.id: given} if given else answers))
    return enter(here, stop)


def enter(here: Here, stop: Stop) -> str:
    """Set a stop's page up, and return its path."""
    answered = stop.id in here[ANSWERS]
    settings = stop.setup | stop.after if answered else stop.setup
    here.put(STOP.to(stop.id) | GPT_MODEL.reset() | BERT_MODEL.reset())
    here.visit.open(stop.page, {name: str(value) for name, value in settings.items()})
    if answered:
        here.visit.apply(stop.page, Action.from_json({"do": stop.do}))
    if GPT_MODEL.name in settings:  # a stop's own model needs no further consent
        here.visit.apply(stop.page, DOWNLOAD(settings[GPT_MODEL.name]))
    return stop.page


def _go_to(here: Here, wanted: str) -> str | None:
    if wanted == "restart":
        here.put(ANSWERS.reset())
    if wanted in ("resume", "restart"):
        wanted = next((id for id in STOPS if id not in here[ANSWERS]), list(STOPS)[-1])
    if wanted not in STOPS:
        here.note("The lesson has no such stop.")
        return None
    return enter(here, STOPS[wanted])
