"""Experiments on decoding: several temperatures, a shrinking window, and the cache at work."""

from dataclasses import dataclass, replace
from itertools import product
from time import perf_counter

import numpy as np
import torch

from core.decoding import Context, advance, decode, read
from core.errors import InputError
from core.limits import MAX_SEED
from core.network import forward
from core.network.heads import Array, array
from core.network.model import Model, tokenize
from core.pauses import listening, paced
from core.sampling import Sampler
from core.text.tokens import Ids, Tokens

_TOKENS_REREAD = 6_000  # about what an experiment may read, so that a long text takes seconds
_CACHE_BYTES = 300 * 10**6


def sample_many(model: Model, prompt: str, samplers: tuple[Sampler, ...], steps: int) -> list[Ids]:
    """One continuation for each sampler, decoded side by side. They end where the context does."""
    start = read(model, tokenize(model, prompt).ids)
    steps = min(steps, start.window - len(start.ids) + 1)
    at_once = max(1, _CACHE_BYTES // start.cache.nbytes)  # each takes its own copy of the cache
    written: list[list[int]] = [[] for _ in samplers]
    for first, step in paced(list(product(range(0, len(samplers), at_once), range(steps)))):
        if step == 0:
            running = dict.fromkeys(range(len(samplers))[first : first + at_once], start)
        for index, context in running.items():
            written[index].append(context.next.draw(samplers[index], step).token_id)
        alive = [i for i in running if written[i][-1] not in model.end_ids and step < steps - 1]
        moves = [(running[index], written[index][-1]) for index in alive]
        running = dict(zip(alive, advance(model, moves), strict=True))
    return [tuple(ids) for ids in written]


def phrases(ids: Ids) -> list[Ids]:
    """Every run of three tokens. A text that loops has few different ones."""
    return [ids[at : at + 3] for at in range(len(ids) - 2)]


def temperature_samples(
    model: Model, prompt: str, sampler: Sampler, temperatures: tuple[float, ...], count: int = 4
) -> dict[float, list[Ids]]:
    """`count` samples of 12 tokens at each temperature, with seeds from the sampler's up."""
    samplers = tuple(
        replace(sampler, temperature=temperature, seed=(sampler.seed + n) % (MAX_SEED + 1))
        for temperature in temperatures
        for n in range(count)
    )
    samples = sample_many(model, prompt, samplers, steps=12)
    return {t: samples[at * count : (at + 1) * count] for at, t in enumerate(temperatures)}


@dataclass(frozen=True, eq=False)
class Forgetting:
    tokens: Tokens
    answer: Tokens  # its first token is the one followed
    windows: list[int]  # from the whole text down to one token
    probs: Array

    @property
    def steepest(self) -> int:
        """The index of the window after which the probability falls furthest."""
        return int(np.argmin(np.diff(self.probs)))


def shrink_window(model: Model, text: str, answer: str = "") -> Forgetting:
    """The probability that `answer` comes next, as the window holds less and less of `text`.

    With no answer, it follows the top guess after the whole text.
    """
    tokens = tokenize(model, text)
    if len(tokens) < 2:
        raise InputError("This needs at least two tokens, so that one can fall out.")
    tries = min(len(tokens), 32, max(8, 2 * _TOKENS_REREAD // len(tokens)))
    windows = [round(size) for size in np.linspace(len(tokens), 1, tries)]
    target = next_word(model, tokens.ids, answer) if answer else None
    opinions = [read(model, tokens.ids, window).next for window in paced(windows)]
    if target is None:
        target = model.vocabulary.spell(opinions[0].order[:1].tolist())
    probs = np.array([opinion.probs[target.ids[0]] for opinion in opinions])
    return Forgetting(tokens, target, windows, probs)


def next_word(model: Model, ids: Ids, word: str) -> Tokens:
    """The tokens of `word` as it would follow `ids`: with a space before it, if it needs one."""
    spaced = word[:1].isalnum() and model.vocabulary.text(ids[-1:])[-1] not in " \n\t"
    return model.vocabulary.word(" " * spaced + word)


@dataclass(frozen=True, eq=False)
class Filling:
    tokens: Tokens
    prompt_length: int
    key_lengths: Array  # (layer, position): the length of the key vectors in the cache
    measured_bytes: list[int]  # after the prompt, then after each new token


def fill_cache(model: Model, prompt: str, steps: int = 12) -> Filling:
    """Decode greedily, and look inside the real cache after each token."""
    room = model.vocabulary.context - len(tokenize(model, prompt))
    contexts = [step.context for step in decode(model, prompt, min(steps, room) + 1)]
    cache = contexts[-1].cache
    keys = torch.cat([cache.read(layer)[0] for layer in range(model.anatomy.layers)])
    return Filling(
        model.vocabulary.spell(contexts[-1].ids),
        len(contexts[0].ids),
        array(torch.linalg.vector_norm(keys, dim=(1, 3))),
        [context.cache.nbytes for context in contexts],
    )


@dataclass(frozen=True, eq=False)
class Race:
    lengths: list[int]  # of the text, at each step
    cached_seconds: list[float]
    uncached_seconds: list[float]
    same_tokens: int
    largest_gap: float  # between the two sets of probabilities


def race_cache(model: Model, prompt: str, steps: int = 48) -> Race:
    """Time each greedy step twice: on the cache, and by reading the whole text again."""
    context: Context = read(model, tokenize(model, prompt).ids)
    steps = min(
        steps, context.window - len(context.ids), max(6, _TOKENS_REREAD // len(context.ids))
    )
    if steps < 1:
        raise InputError("This text fills the context, so there is no room to race. Shorten it.")
    lengths, cached, uncached, same, gap = [], [], [], 0, 0.0
    for _ in paced(range(steps)):
        with listening(None):
            start = perf_counter()
            (context,) = advance(model, [(context, int(context.next.logits.argmax()))])
            middle = perf_counter()
            logits = forward.logits(model, forward.run(model, context.ids)[-1:])[0].cpu()
            uncached.append(perf_counter() - middle)
        cached.append(middle - start)
        lengths.append(len(context.ids))
        same += int(logits.argmax()) == context.next.logits.argmax()
        gap = max(gap, float(np.abs(array(logits.softmax(-1)) - context.next.probs).max()))
    return Race(lengths, cached, uncached, int(same), gap)
