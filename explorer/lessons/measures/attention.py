"""Measures of attention: what a token reads and needs, the mask, and what heads do."""

from core.attention import Attention, attend
from core.causes import influence_on, probability_without, runs_for
from core.head_jobs import JOBS, copy_test, find_heads, head_ids, induction_and_others
from core.leaks import Leak, counterpart, first_pass, leak_from
from core.network.model import Model
from core.predictions import predict_all
from explorer.lessons.lesson import Stop
from explorer.lessons.measures.given import Measured, after, bert, best_choice, gpt, text
from explorer.lessons.measures.guesses import traced
from explorer.runtime.jobs import compute
from explorer.runtime.writer import Writer
from explorer.ui.words import chance, named, percent
from explorer.views.mask import settings as s
from explorer.views.mask.breaking import last_guess


def _position(stop: Stop, word: str) -> int:
    """Of the token at which `word` first ends in the stop's text."""
    end = text(stop).index(word) + len(word)
    return gpt(stop).vocabulary.tokenize(text(stop)).covering(end - 1, end)[-1]


def needed_word(stop: Stop) -> Measured:
    """The choice without which the {top} guess falls furthest: from {before} to {after}."""
    model = gpt(stop)
    ids = model.vocabulary.tokenize(text(stop)).ids
    guesses = traced(model, ids).prediction(len(ids) - 1)
    top = int(guesses.order[0])

    def without(word: str) -> float:
        at = _position(stop, word)
        return float(compute(probability_without, model, ids, top, (range(at, at + 1),))[0])

    right = best_choice(stop, lambda word: -without(word))
    word = stop.choices[right].says
    return right, {
        "best": named(word),
        "top": named(model.vocabulary.label(top)),
        "before": chance(float(guesses.probs[top])),
        "after": chance(without(word)),
    }


def attended_word(stop: Stop) -> Measured:
    """The choice that the last token reads most, over all heads, and what deleting it does."""
    model = gpt(stop)
    ids = model.vocabulary.tokenize(text(stop)).ids
    context = Writer(model, ids, model.vocabulary.context).context(())
    top = int(context.next.order[0])
    found = compute(influence_on, model, context, top, runs_for(model, ids), slow=True)

    def run_of(word: str) -> int:
        return next(at for at, run in enumerate(found.runs) if _position(stop, word) in run)

    right = best_choice(stop, lambda word: found.attention[run_of(word)])
    word = stop.choices[right].says
    return right, {
        "best": named(word),
        "share": chance(float(found.attention[run_of(word)])),
        "top": named(model.vocabulary.label(top)),
        "after": chance(float(found.without[run_of(word)])),
    }


def most_read(stop: Stop) -> Measured:
    """Whether the last token gives most weight to the `first`, its `neighbour` or it`self`."""
    attention = compute(attend, gpt(stop), text(stop), None)
    weights = attention.weights(after(stop, s.LAYER) or 0, after(stop, s.HEAD))[-1]
    shares = {"first": weights[0], "neighbour": weights[-2], "self": weights[-1]}
    right = max(shares, key=shares.__getitem__)
    return right, {"share": chance(float(shares[right]))}


def zero_fill(stop: Stop) -> Measured:
    """Whether later tokens get `some` weight or `none`, with their scores set to 0."""
    share = compute(Attention.future_share, compute(attend, gpt(stop), text(stop), "zero"))
    return "some" if share else "none", {"share": percent(share)}


def leak(stop: Stop) -> Measured:
    """Whether replacing the last token moves GPT's earlier outputs: `zero`, `little` or `lot`."""
    tokens = gpt(stop).vocabulary.tokenize(text(stop))
    last = len(tokens) - 1
    twin = counterpart(tokens, last, bert(stop).vocabulary.tokenize(text(stop)))

    def tested(model: Model, at: int) -> Leak:
        intact = compute(first_pass, model, text(stop), None)
        return compute(leak_from, model, intact, at, after(stop, s.NEW_WORD))

    leaks = {"gpt": tested(gpt(stop), last), "bert": tested(bert(stop), twin)}
    moved = leaks["gpt"].moved[:-1].max()
    counts = {name: found.earlier_moved or "none" for name, found in leaks.items()}
    return "lot" if moved > 1 else "little" if moved else "zero", counts


def lifted(stop: Stop) -> Measured:
    """Whether lifting the mask changes the guesses after the last token: `yes` or `no`."""
    model = gpt(stop)
    whole = compute(predict_all, model, text(stop), "causal")
    broken = compute(predict_all, model, text(stop), "bidirectional")
    changed = abs(whole.top_probs[-1] - broken.top_probs[-1]).max() > 1e-3
    return "yes" if changed else "no", {
        "before": last_guess(whole, model.vocabulary.label),
        "after": last_guess(broken, model.vocabulary.label),
        "loss": f"{whole.loss:.2f}",
        "lifted": f"{broken.loss:.2f}",
    }


def head_job(stop: Stop) -> Measured:
    """Where a head looks in a repeat: at the `previous`, `duplicate`, `induction` or `first`."""
    heads = compute(find_heads, gpt(stop))
    chosen = after(stop, s.LAYER) or 0, after(stop, s.HEAD) or 0
    shares = heads.iloc[head_ids(heads).index(chosen)]
    job = max(JOBS, key=shares.__getitem__)
    return job, {"share": chance(float(shares[job]))}


def switched_off(stop: Stop) -> Measured:
    """Whether copying `breaks` or `holds` without the heads that are `off`."""
    model = gpt(stop)
    _, others = induction_and_others(compute(find_heads, model))
    whole, now, control = (
        compute(copy_test, model, off) for off in ((), after(stop, s.OFF), others)
    )
    tests = {"before": whole, "after": now, "others": control}
    fields = {name: f"{test.right} of {test.tokens}" for name, test in tests.items()}
    return "breaks" if now.right <= whole.right / 2 else "holds", fields
