"""The run that /train follows, and the commands that start and pause it."""

from core.corpus import Corpus, read_corpus, ready_corpus
from core.training import MAX_STEPS, Recipe
from explorer.runtime import trainer
from explorer.runtime.jobs import compute
from explorer.runtime.trainer import Progress
from explorer.session.run import here, stop_if_superseded
from explorer.views.train import settings as s


def corpus() -> Corpus:
    source = here()[s.SOURCE]
    return compute(read_corpus, here()[s.CORPUS]) if source == "own" else ready_corpus(source)


def train(as_twins: bool) -> Progress:
    """Work out how many steps are wanted, and set the run on its way to that number."""
    text, recipe = corpus(), Recipe(*(here()[setting] for setting in s.RECIPE))
    name = trainer.fingerprint(text, recipe, as_twins)
    viewer: trainer.Viewer = here().visit.held.setdefault("training", trainer.Viewer())
    setting = s.TWINS_TRAINED if as_twins else s.TRAINED
    wanted = here()[setting] or here()[s.RUNS].get(name, 0)
    requests = here().requests(s.START, s.ONE_STEP, s.PAUSE, s.RESET)
    for request in requests:
        match request.command:
            case s.START | s.ONE_STEP:
                wanted = min(wanted + (request.argument or 1), MAX_STEPS)
            case s.PAUSE if viewer.name == name:
                wanted = min(wanted, viewer.pause())
            case s.RESET:
                wanted = 0
    others = {other: steps for other, steps in here()[s.RUNS].items() if other != name}
    with here().visit.lock:
        for request in requests:
            here().complete(request)
        here().put(setting.to(wanted) | s.RUNS.to(others | {name: wanted} if wanted else others))
    stop_if_superseded()
    started = any(request.command is s.START for request in requests)
    return viewer.follow(text, recipe, as_twins, wanted, started)
