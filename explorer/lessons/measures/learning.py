"""Measures of training: its targets, its one pass, and what a tiny model learns."""

import re

from core.corpus import ready_corpus
from core.parallel_checks import prefix_check, shift_check
from core.predictions import predict_all
from core.training import Recipe, Run
from explorer.lessons.lesson import Stop
from explorer.lessons.measures.given import Measured, after, argument, choice_saying, gpt, text
from explorer.runtime.jobs import compute
from explorer.runtime.trainer import Viewer
from explorer.session.run import waiting
from explorer.ui.words import small
from explorer.views.train import settings as s


def shift(stop: Stop) -> Measured:
    """The shift of the targets, `0`, `1` or `2`, that gives the library's own {loss}."""
    found = compute(shift_check, gpt(stop), text(stop))
    return str(found.matching[0]), {"loss": f"{found.library_loss:.4f}"}


def scored(stop: Stop) -> Measured:
    """The choice that says how many guesses one pass has {scored}."""
    found = compute(predict_all, gpt(stop), text(stop))
    count = len(found.ranks)
    return choice_saying(stop, count), {"scored": count, "hits": found.hits(1)}


def prefixes(stop: Stop) -> Measured:
    """Whether each prefix alone gives the `same` guesses as one pass, or they are `worse`."""
    found = compute(prefix_check, gpt(stop), text(stop), None, slow=True)
    return "same" if found.only_rounding else "worse", {
        "agreeing": f"{found.same_guesses} of {len(found.tokens)}",
        "gap": small(float(found.gaps.max())),
    }


def _trained(stop: Stop, twins: bool) -> Run:
    """The run that the reveal shows, once it has taken all its steps."""
    corpus = ready_corpus(after(stop, s.SOURCE))
    recipe = Recipe(*(after(stop, setting) for setting in s.RECIPE))
    steps, viewer = argument(stop, s.START), Viewer()
    with waiting() as report:
        while (progress := viewer.follow(corpus, recipe, twins, steps, started=False)).busy:
            report(f"Training: step {progress.taken:,} of {steps:,}", progress.taken / steps)
            viewer.arrived.wait(0.2)
    return progress.run


def _real_words(run: Run, learner: int) -> float:
    """The share of the words in a model's latest sample that its training text has too."""
    known = set(re.findall(r"\w+", run.corpus.text(run.corpus.ids.tolist())))
    written = re.findall(r"\w+", run.learners[learner].reports[-1].sample)
    return sum(word in known for word in written) / max(1, len(written))


def learned(stop: Stop) -> Measured:
    """Whether the trained model writes mostly real `words`, or `noise`, and its {loss}."""
    run = _trained(stop, twins=False)
    loss = run.learners[0].reports[-1].held_out_loss
    fields = {"steps": f"{run.steps:,}", "loss": f"{loss:.2f}", "blind": f"{run.blind_loss:.2f}"}
    return "words" if _real_words(run, 0) > 0.5 else "noise", fields


def twins(stop: Stop) -> Measured:
    """Which twin writes more real words, `masked` or `cheater`, and their held-out losses."""
    run = _trained(stop, twins=True)
    masked, cheater = (f"{one.reports[-1].held_out_loss:.2f}" for one in run.learners)
    right = "masked" if _real_words(run, 0) > _real_words(run, 1) else "cheater"
    return right, {"masked": masked, "cheater": cheater}
