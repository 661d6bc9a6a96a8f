"""Measures of the next token, and of the text that such guesses make."""

from difflib import SequenceMatcher

from markupsafe import Markup

from core import decoding_checks
from core.decoding_checks import phrases, shrink_window, temperature_samples
from core.inside import Trace, logit_lens, record, span_around
from core.network.model import Model
from core.sampling import Distribution, Sampler
from core.text.tokens import Ids
from explorer.lessons.lesson import Stop
from explorer.lessons.measures.given import (
    Measured,
    after,
    argument,
    before,
    best_choice,
    gpt,
    text,
)
from explorer.runtime.jobs import compute
from explorer.runtime.writer import Writer
from explorer.ui.markup import h
from explorer.ui.words import chance, named, ordinal
from explorer.views.decoding import experiments
from explorer.views.decoding import settings as s
from explorer.views.flow.focus import Focus
from explorer.views.inside.experiments import lens_positions


def traced(model: Model, ids: Ids) -> Trace:
    """The pass that the home page and /inside draw."""
    return compute(record, model, ids, span_around(len(ids) - 1, len(ids)))


def _next(stop: Stop, written: Ids = (), prompt: str | None = None) -> Distribution:
    """The guesses after the stop's text and the tokens `written`, as its page computes them."""
    model = gpt(stop)
    ids = model.vocabulary.tokenize(prompt or text(stop)).ids
    if stop.page != "decoding":
        return traced(model, ids + written).prediction(len(ids + written) - 1)
    window = after(stop, s.WINDOW) or model.vocabulary.context
    return Writer(model, ids, window).context(written).next


def _sampler(stop: Stop, revealed: bool = True) -> Sampler:
    value = after if revealed else before
    return Sampler(**{x.name: value(stop, x) for x in (s.TEMPERATURE, *s.FILTERS, s.SEED)})


def _name(stop: Stop, token: int) -> Markup:
    return named(gpt(stop).vocabulary.label(token))


def _likeliest_spelling(stop: Stop, words: str) -> tuple[float, int]:
    """The probability that all of `words` comes next, with a space before it or without.

    With it comes the rank of that spelling's first token.
    """
    first, best = _next(stop), (-1.0, 0)
    spellings = [gpt(stop).vocabulary.word(spelling).ids for spelling in (" " + words, words)]
    for ids in sorted(spellings, key=lambda ids: first.rank(ids[0])):
        probability = 1.0
        for at, token in enumerate(ids):
            if probability > best[0]:  # each token takes a pass, and can only lower it
                probability *= float(_next(stop, ids[:at]).probs[token])
        best = max(best, (probability, first.rank(ids[0])))
    return best


def top_guess(stop: Stop) -> Measured:
    """The choice whose words are likeliest to follow the text.

    {top} and {share} are the model's own top token. {best} is the right choice's words. Each
    choice has {NAME_share}, and its first token's {NAME_rank} or, as an ordinal, {NAME_place}.
    """
    rated = {name: _likeliest_spelling(stop, said) for name, (said, _) in stop.choices.items()}
    right, guesses = max(rated, key=rated.__getitem__), _next(stop)
    fields = {
        "top": _name(stop, guesses.order[0]),
        "share": chance(float(guesses.probs.max())),
        "best": stop.choices[right].says,
    }
    for name, (probability, rank) in rated.items():
        own = {"share": chance(probability), "rank": f"{rank:,}", "place": ordinal(rank)}
        fields |= {f"{name.replace('-', '_')}_{what}": value for what, value in own.items()}
    return right, fields


def _written(stop: Stop) -> Ids:
    """The tokens that the reveal's `step` command writes."""
    ids: Ids = ()
    for step in range(argument(stop, s.STEP)):
        if not (ids and ids[-1] in gpt(stop).end_ids):
            ids += (_next(stop, ids).draw(_sampler(stop), step).token_id,)
    return ids


def continuation(stop: Stop) -> Measured:
    """The choice that is most like what the model has {written}."""
    written = gpt(stop).vocabulary.text(_written(stop)).strip()
    right = best_choice(stop, lambda says: SequenceMatcher(None, says, written).ratio())
    return right, {"written": h("b", h("bdi", written))}


def loops(stop: Stop) -> Measured:
    """Whether what the model has {written} ends in a `loop`, or is `fresh`."""
    ids = _written(stop)
    written = gpt(stop).vocabulary.text(ids).strip()
    right = "loop" if ids[-3:] in phrases(ids[:-1]) else "fresh"
    return right, {"written": h("b", h("bdi", written))}


def variety(stop: Stop) -> Measured:
    """Whether the hottest samples use `more` different tokens than the coldest, or `fewer`."""
    model, temperatures = gpt(stop), tuple(experiments.TEMPERATURES)
    sampler, window = Sampler(seed=after(stop, s.SEED)), model.vocabulary.context
    samples = compute(
        temperature_samples, model, text(stop), sampler, temperatures, 4, window, slow=True
    )
    cold, _, hot = map(decoding_checks.variety, samples.values())
    right = "same" if cold == hot else "more" if hot > cold else "fewer"
    return right, {"cold": cold, "hot": hot}


def temperature(stop: Stop) -> Measured:
    """Whether the reveal's settings change the `top` guess, the `set` in the draw, or `neither`."""
    cold, hot = (_next(stop).draw(_sampler(stop, revealed), 0) for revealed in (False, True))
    leader = int(hot.probs.argmax())
    right = "neither" if len(cold.kept) == len(hot.kept) else "set"
    fields = {
        "cold": f"{len(cold.kept):,}",
        "hot": f"{len(hot.kept):,}",
        "top": _name(stop, leader),
    }
    return right if cold.probs.argmax() == leader else "top", fields


def trailing_space(stop: Stop) -> Measured:
    """Whether the top guess is `gone` after the reveal's text, or much the `same`."""
    plain, spaced = _next(stop, prompt=before(stop, s.TEXT)), _next(stop)
    was, now = (float(guesses.probs[plain.order[0]]) for guesses in (plain, spaced))
    return "gone" if now < was / 10 else "same", {"before": chance(was), "after": chance(now)}


def forgetting(stop: Stop) -> Measured:
    """Whether the `answer_word` is `lost` or `kept` at the steepest step of a shrinking window."""
    found = compute(shrink_window, gpt(stop), text(stop), after(stop, s.FOLLOWED), slow=True)
    whole, now = found.probs[0], found.probs[found.steepest + 1]
    return "lost" if now < whole / 10 else "kept", {"before": chance(whole), "after": chance(now)}


def deciding_layer(stop: Stop) -> Measured:
    """In which third of the layers the final guess first leads: `early`, `middle` or `late`."""
    model = gpt(stop)
    trace = traced(model, model.vocabulary.tokenize(text(stop)).ids)
    focus = Focus(model, trace, trace.positions[-1], 0, 0)
    lens = compute(logit_lens, model, trace, lens_positions(focus))
    layer, tops = lens.appears_at(-1), lens.top_ids[:, -1].tolist()
    fields = {
        "layer": layer,
        "top": _name(stop, tops[-1]),
        "earlier": _name(stop, tops[max(layer - 1, 0)]),
    }
    return ("early", "middle", "late")[3 * layer // len(tops)], fields
