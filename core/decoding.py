"""Writing one token at a time, with a KV cache and a sliding context window."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from core.errors import InputError
from core.network import forward, prefixes
from core.network.cache import Cache
from core.network.heads import Array, Heads, array
from core.network.model import Model, tokenize
from core.results import computed_once, short_repr
from core.sampling import Distribution, Sampler
from core.text.tokens import Ids, Tokens, Vocabulary


@short_repr
@dataclass(frozen=True, eq=False)
class Context:
    """The model after reading `ids`. It can be continued any number of times, to branch."""

    ids: Ids
    window: int
    next: Distribution
    cache: Cache
    newest: tuple[Heads, ...]  # each layer's attention from the newest position

    @property
    def dropped(self) -> int:
        """How many of the first tokens have fallen out of the window."""
        return len(self.ids) - self.cache.length

    @computed_once
    def attended(self) -> Array:
        """(layer, key): the newest position's mean weight on each token in the window."""
        return np.stack([layer.weights(None)[:, 0].mean(0) for layer in self.newest])


def read(model: Model, ids: Ids, window: int | None = None, fresh: bool = False) -> Context:
    """Read the last `window` of the token `ids` in one pass. The default is the whole context.

    The pass skips a start that the model has read lately, unless it must be `fresh`.
    """
    model.require_causal()
    window = model.vocabulary.context if window is None else window
    if not 1 <= window <= model.vocabulary.context:
        raise InputError(f"The window must be from 1 to {model.vocabulary.context:,} tokens.")
    if fresh:
        cache, done = Cache.for_prompt(model.anatomy.layers, tuple(ids[-window:])), 0
    else:
        cache, done = prefixes.resume(model, tuple(ids[-window:]))
    return _contexts(model, [(ids, window, cache)], max(1, cache.length - done))[0]


def advance(model: Model, moves: Sequence[tuple[Context, int]]) -> list[Context]:
    """Append a token to each context, given as (context, token id), and return the new contexts.

    Those with room in their window share one pass over the weights.
    """
    if any(not 0 <= token < model.anatomy.vocabulary for _, token in moves):
        raise InputError(f"{model.title} has no token with that id.")
    roomy = [
        ((*context.ids, token), context.window, context.cache.grown((token,)))
        for context, token in moves
        if len(context.ids) < context.window
    ]
    stepped = _contexts(model, roomy, 1) if roomy else []
    # Once the window slides, every cached key is stale: it was made with the lost token in view.
    return [
        stepped.pop(0) if len(c.ids) < c.window else read(model, (*c.ids, token), c.window)
        for c, token in moves
    ]


def _contexts(model: Model, texts: Sequence[tuple[Ids, int, Cache]], count: int) -> list[Context]:
    """Run the last `count` tokens of each text, given as (ids, window, cache), in one pass."""
    this_pass = forward.Pass()
    vectors = forward.extend(model, [cache for *_, cache in texts], count, this_pass)
    logits = array(forward.logits(model, vectors[:, -1]))
    contexts = []
    for row, (ids, window, cache) in enumerate(texts):
        prefixes.keep(model, cache)
        newest = tuple(layer[row] for layer in this_pass.heads)
        prediction = Distribution(logits[row].copy(), cache.ids)
        contexts.append(Context(ids, window, prediction, cache, newest))
    return contexts


def spellings(model: Model, context: Context, word: str) -> list[Tokens]:
    """The tokens of `word` with a space before it and without, the likelier after `context` first.

    A word that is typed with its space has only that spelling.
    """
    texts = [word] if word[:1].isspace() else [" " + word, word]
    found = [model.vocabulary.word(text) for text in texts]
    # A tokenizer may keep the space apart, as before a digit. That token is no part of the word.
    found = [tokens for tokens in found if model.vocabulary.text(tokens.ids[:1]).strip()] or found
    unique = {tokens.ids: tokens for tokens in found}.values()
    return sorted(unique, key=lambda tokens: context.next.rank(tokens.ids[0]))


@short_repr
@dataclass(frozen=True, eq=False)
class Step:
    """One token that `decode` wrote."""

    token_id: int
    probs: Array  # (vocabulary,): what the token was drawn from
    context: Context  # what the model had read when it chose
    vocabulary: Vocabulary  # spells the token ids


def decode(
    model: Model,
    prompt: str,
    steps: int = 8,
    temperature: float = 0.0,
    top_k: int = 0,
    top_p: float = 1.0,
    seed: int = 0,
    window: int | None = None,
    min_p: float = 0.0,
    repetition_penalty: float = 1.0,
) -> Iterator[Step]:
    """Continue `prompt` for up to `steps` tokens. An end-of-text token is the last one yielded.

    The model reads the newest `window` tokens. `core.sampling.Sampler` explains the rest.
    """
    sampler = Sampler(temperature, top_k, top_p, seed, min_p, repetition_penalty)
    if not isinstance(steps, Integral) or steps < 0:
        raise InputError("The number of steps must be a whole number from 0 up.")
    return steps_from(model, read(model, tokenize(model, prompt).ids, window), sampler, steps)


def steps_from(model: Model, context: Context, sampler: Sampler, steps: int) -> Iterator[Step]:
    """The steps of `decode`, after a prompt that has been read into a `context`."""
    for step in range(steps):
        draw = context.next.draw(sampler, step)
        yield Step(draw.token_id, draw.probs, context, model.vocabulary)
        if draw.token_id in model.end_ids or step == steps - 1:
            return
        (context,) = advance(model, [(context, draw.token_id)])
