"""Experiments on decoding: several temperatures, a shrinking window, and the cache at work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from time import perf_counter
from typing import TypeVar

import numpy as np
import torch

from core.decoding import advance, read, spellings, steps_from
from core.errors import InputError
from core.network import forward
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.pauses import listening, paced, report
from core.results import short_repr
from core.sampling import Sampler
from core.text.tokens import Ids, Tokens

T = TypeVar("T")
_TOKENS_REREAD = 6_000  # about what an experiment may read, so that a long text takes seconds
_CACHE_BYTES = 300 * 10**6


def sample_many(
    model: Model, prompt: str, samplers: tuple[Sampler, ...], steps: int, window: int | None = None
) -> list[Ids]:
    """For each sampler, up to `steps` token ids that follow `prompt`, decoded side by side.

    Once the `window` is full, each further token means reading it again. A small window is worth
    that; with a large one, the samples end there.
    """
    return _sample(model, prompt, samplers, steps, window, arrange=list)


def _sample(
    model: Model,
    prompt: str,
    samplers: tuple[Sampler, ...],
    steps: int,
    window: int | None,
    arrange: Callable[[list[Ids]], T],  # makes the result, partial or whole, from the samples
) -> T:
    ids = tokenize(model, prompt).ids
    written: list[list[int]] = [[] for _ in samplers]

    def so_far() -> T:
        return arrange([tuple(sample) for sample in written])

    report(so_far)
    start = read(model, ids, window)
    room = max(0, start.window - len(start.ids))
    steps = min(steps, 1 + room + _TOKENS_REREAD // (start.window * len(samplers)))
    at_once = max(1, _CACHE_BYTES // start.cache.nbytes)  # each takes its own copy of the cache
    rounds = list(product(range(0, len(samplers), at_once), range(steps)))
    for first, step in paced(rounds, so_far):
        if step == 0:
            running = dict.fromkeys(range(len(samplers))[first : first + at_once], start)
        for index, context in running.items():
            written[index].append(context.next.draw(samplers[index], step).token_id)
        alive = [i for i in running if written[i][-1] not in model.end_ids and step < steps - 1]
        moves = [(running[index], written[index][-1]) for index in alive]
        running = dict(zip(alive, advance(model, moves), strict=True))
    return so_far()


def phrases(ids: Ids) -> list[Ids]:
    """Every run of three of these token ids. A text that loops has few different ones."""
    return [ids[at : at + 3] for at in range(len(ids) - 2)]


def temperature_samples(
    model: Model,
    prompt: str,
    sampler: Sampler,
    temperatures: tuple[float, ...],
    count: int = 4,
    window: int | None = None,
) -> dict[float, list[Ids]]:
    """For each temperature, `count` continuations of `prompt`, each up to 12 token ids.

    The seeds count up from the sampler's, and its other settings apply. The model reads the
    newest `window` tokens.
    """
    samplers = tuple(
        replace(sampler.reseeded(n), temperature=temperature)
        for temperature in temperatures
        for n in range(count)
    )

    def by_temperature(samples: list[Ids]) -> dict[float, list[Ids]]:
        return {t: samples[at * count : (at + 1) * count] for at, t in enumerate(temperatures)}

    return _sample(model, prompt, samplers, 12, window, by_temperature)


def variety(samples: list[Ids]) -> int:
    """How many different tokens these continuations use between them."""
    return len({token for ids in samples for token in ids})


@short_repr
@dataclass(frozen=True, eq=False)
class Forgetting:
    """How an answer's probability changes as the first tokens fall out of the window."""

    tokens: Tokens
    answer: Tokens  # its first token is the one followed
    windows: list[int]  # from the whole text down to one token
    probs: Array  # (window,)

    @property
    def steepest(self) -> int:
        """The index of the window after which the probability falls furthest."""
        return int(np.argmin(np.diff(self.probs)))

    @property
    def lost(self) -> range:
        """The positions that fall out at that step."""
        wider, narrower = self.windows[self.steepest : self.steepest + 2]
        return range(len(self.tokens) - wider, len(self.tokens) - narrower)


def shrink_window(model: Model, text: str, answer: str = "") -> Forgetting:
    """The probability that `answer` comes next, as the window holds less and less of `text`.

    It follows the answer's likelier spelling or, with no answer, the top guess after all of it.
    """
    tokens = tokenize(model, text)
    if len(tokens) < 2:
        raise InputError("This needs at least two tokens, so that one can fall out.")
    tries = min(len(tokens), 32, max(8, 2 * _TOKENS_REREAD // len(tokens)))
    windows = [round(size) for size in np.linspace(len(tokens), 1, tries)]
    probs = np.full(len(windows), np.nan, np.float32)
    target = model.vocabulary.spell([])  # only the first pass tells which token to follow

    def so_far() -> Forgetting:
        return Forgetting(tokens, target, windows, probs.copy())

    report(so_far)
    whole = read(model, tokens.ids)
    if answer:
        target = spellings(model, whole, answer)[0]
    else:
        target = model.vocabulary.spell(whole.next.order[:1].tolist())
    probs[0] = whole.next.probs[target.ids[0]]
    for at in paced(range(1, len(windows)), so_far):
        probs[at] = read(model, tokens.ids, windows[at]).next.probs[target.ids[0]]
    return so_far()


@short_repr
@dataclass(frozen=True, eq=False)
class Filling:
    """A real KV cache, measured as it grew."""

    tokens: Tokens
    prompt_length: int
    key_lengths: Array  # (layer, position): the length of the key vectors in the cache
    measured_bytes: list[int]  # after the prompt, then after each new token


def fill_cache(model: Model, prompt: str, steps: int = 12) -> Filling:
    """Decode up to `steps` tokens greedily after `prompt`, and measure the cache after each."""
    start = read(model, tokenize(model, prompt).ids, fresh=True)
    steps = min(steps, start.window - len(start.ids))
    contexts = [step.context for step in steps_from(model, start, Sampler(), steps + 1)]
    cache = contexts[-1].cache
    keys = cache.slots()[0][:, 0]  # (layer, kv head, position, d)
    return Filling(
        model.vocabulary.spell(contexts[-1].ids),
        len(contexts[0].ids),
        array(torch.linalg.vector_norm(keys, dim=(1, 3))),
        [context.cache.nbytes for context in contexts],
    )


@short_repr
@dataclass(frozen=True, eq=False)
class Race:
    """The same steps, timed with the cache and without it."""

    lengths: list[int]  # of the text, at each step
    cached_seconds: list[float]
    uncached_seconds: list[float]
    same_tokens: int
    largest_gap: float  # between the two sets of probabilities
    prompt: Tokens


def race_cache(model: Model, prompt: str, steps: int = 48) -> Race:
    """Time up to `steps` greedy steps after `prompt`: on the cache, and by reading it all again."""
    tokens = tokenize(model, prompt)
    room = model.vocabulary.context - len(tokens)
    steps = min(steps, room, max(6, _TOKENS_REREAD // len(tokens)))
    if steps < 1:
        raise InputError("This text fills the context, so there is no room to race. Shorten it.")
    lengths = [len(tokens) + 1 + step for step in range(steps)]
    cached, uncached, same, gap = [np.nan] * steps, [np.nan] * steps, 0, 0.0

    def so_far() -> Race:
        return Race(lengths, cached.copy(), uncached.copy(), same, gap, tokens)

    report(so_far, timed=True)
    context = read(model, tokens.ids, fresh=True)
    for step in paced(range(steps), so_far, timed=True):
        with listening(None):
            start = perf_counter()
            (context,) = advance(model, [(context, int(context.next.logits.argmax()))])
            middle = perf_counter()
            logits = forward.logits(model, forward.run(model, context.ids)[-1:])[0].cpu()
            uncached[step] = perf_counter() - middle
        cached[step] = middle - start
        same += int(logits.argmax()) == int(context.next.logits.argmax())
        gap = max(gap, float(np.abs(array(logits.softmax(-1)) - context.next.probs).max()))
    return so_far()
