"""A chat as the model meets it: one long text, which a template builds from the messages."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from secrets import token_hex
from typing import Any, NamedTuple

from jinja2 import TemplateError

from core.catalog import CATALOG, Listing
from core.decoding import advance, read
from core.errors import InputError
from core.loading import hub
from core.network.model import Model
from core.pauses import paced, report
from core.results import short_repr
from core.sampling import Sampler
from core.text.tokens import Ids, Vocabulary

Messages = Sequence[Mapping[str, str]]
_SLOT = token_hex(8)  # stands in for a message while the template runs; nobody could type it


class Turn(NamedTuple):
    """A message, and the token ids of the model's reply, with its end token if it wrote one."""

    message: str
    reply: Ids = ()
    open: bool = False  # the reply is still to be written, or finished


@cache
def is_for_chat(listing: Listing) -> bool:
    """Whether the listed model has a chat template. It makes no request."""
    if listing.name in CATALOG:
        return listing.base is not None
    return listing.causal and hub.has_chat_template(listing.source)


def chat_prompt(model: Model, messages: Messages) -> str:
    """The text that `model` reads before it replies to `messages`.

    Each message is a dict with a "role" ("system", "user" or "assistant") and a "content".
    """
    return _render(model.vocabulary, messages)


def _render(vocabulary: Vocabulary, messages: Messages) -> str:
    if not vocabulary.tokenizer.chat_template:
        raise InputError(f"{vocabulary.title} has no chat template. It only continues text.")
    if not messages or not all(_is_message(message) for message in messages):
        raise InputError('Give a list of messages, each a dict with a "role" and a "content".')
    try:
        text: str = vocabulary.tokenizer.apply_chat_template(
            list(messages), tokenize=False, add_generation_prompt=True
        )
    except TemplateError as error:
        raise InputError(f"{vocabulary.title}'s template refuses this chat: {error}") from error
    return text


def _is_message(message: object) -> bool:
    fields = "role", "content"
    return isinstance(message, Mapping) and all(isinstance(message.get(f), str) for f in fields)


def as_messages(system: str, texts: Sequence[str]) -> list[dict[str, str]]:
    """The `system` prompt, if any, then `texts` from the user and the assistant in turn."""
    roles = "user", "assistant"
    chat = [{"role": roles[at % 2], "content": text} for at, text in enumerate(texts)]
    return [{"role": "system", "content": system}, *chat] if system else chat


@lru_cache(maxsize=8)
def special_spellings(vocabulary: Vocabulary) -> re.Pattern[str]:
    """Finds the spelling of any special token, such as `<|im_start|>`, in a text."""
    added = vocabulary.tokenizer.added_tokens_decoder.values()
    spellings = sorted((token.content for token in added if token.special), key=len, reverse=True)
    return re.compile(f"({'|'.join(map(re.escape, spellings)) or '(?!)'})")


def in_template(vocabulary: Vocabulary, text: str) -> str:
    """`text` as a user's message, ready for `tokenize`. One with special tokens stays as it is."""
    if special_spellings(vocabulary).search(text):
        return text
    templated, tokenizer = _render(vocabulary, as_messages("", [text])), vocabulary.tokenizer
    adds_start = tokenizer.bos_token_id in vocabulary.tokenize("a").ids
    return templated.removeprefix(tokenizer.bos_token) if adds_start else templated


def own_system_prompt(vocabulary: Vocabulary) -> str:
    """The system prompt that the template adds when it is given none, or "" if it adds none."""
    try:
        before, _, after = _render(vocabulary, as_messages(_SLOT, ["Hi"])).partition(_SLOT)
    except InputError:
        return ""
    text = _render(vocabulary, as_messages("", ["Hi"]))
    fits = text.startswith(before) and text.endswith(after)
    return text[len(before) : len(text) - len(after)] if fits else ""


def prompt_ids(model: Model, turns: Sequence[Turn], system: str = "") -> Ids:
    """The token ids that `model` reads before it writes the reply of the last of `turns`.

    Earlier replies keep the tokens that they were written with. A special token's spelling in a
    message or in the `system` prompt stays plain text.
    """
    vocabulary = model.vocabulary
    texts = [text for turn in turns for text in (turn.message, _SLOT)][:-1]
    messages = as_messages(system, texts)
    # With typed special tokens blanked out, those that remain are the template's own.
    spellings = special_spellings(vocabulary)
    blanked = [
        message | {"content": spellings.sub(lambda found: "_" * len(found[0]), message["content"])}
        for message in messages
    ]
    parts, blanks = (_render(vocabulary, chat).split(_SLOT) for chat in (messages, blanked))
    if not len(parts) == len(blanks) == len(turns):
        raise InputError(f"{model.title}'s template leaves earlier replies out. Start a new chat.")
    ids = list(_encode(vocabulary, parts[0], blanks[0]))
    for turn, part, blank in zip(turns, parts[1:], blanks[1:], strict=False):
        ids += turn.reply[:-1] if has_ended(model, turn.reply) else turn.reply
        ids += _encode(vocabulary, part, blank)  # it starts with the template's own end token
    return tuple(ids)


def has_ended(model: Model, reply: Ids) -> bool:
    """Whether the last of these token ids is one that ends a reply."""
    return bool(reply) and reply[-1] in {*model.end_ids, model.vocabulary.tokenizer.eos_token_id}


def _encode(vocabulary: Vocabulary, text: str, blanked: str) -> Ids:
    """The ids of `text`, in which only the special tokens that `blanked` also has are special."""
    if text == blanked:
        return vocabulary.word(text).ids if text else ()
    special = {
        at
        for found in special_spellings(vocabulary).finditer(blanked)
        for at in range(*found.span())
    }
    ids: list[int] = []
    for is_special, run in groupby(range(len(text)), special.__contains__):
        piece = "".join(text[at] for at in run)
        ids += vocabulary.word(piece).ids if is_special else plain_ids(vocabulary, piece)
    return tuple(ids)


def plain_ids(vocabulary: Vocabulary, text: str, add_start: bool = False) -> Ids:
    """The token ids of `text`, with a special token's spelling split like any other characters.

    `add_start` adds the start token, for a tokenizer that has one.
    """
    return tuple(_plain_tokenizer(vocabulary).encode(text, add_special_tokens=add_start).ids)


@lru_cache(maxsize=2)
def _plain_tokenizer(vocabulary: Vocabulary) -> Any:
    backend = deepcopy(vocabulary.tokenizer.backend_tokenizer)  # the original is shared
    backend.encode_special_tokens = True
    return backend


@short_repr
@dataclass(frozen=True)
class Answer:
    """What a model wrote after the token ids `prompt`."""

    prompt: Ids
    ids: Ids
    probs: tuple[float, ...]  # the model's own probability of each of `ids`
    ended: bool  # it wrote an end token, and was not cut off


def answers(model: Model, asks: Sequence[tuple[Ids, Sampler]], steps: int) -> list[Answer]:
    """An answer of up to `steps` tokens to each (prompt ids, sampler). They share each pass."""
    longest, limit = max(len(prompt) for prompt, _ in asks), model.vocabulary.limit
    if longest + steps > limit:
        raise InputError(
            f"This question makes a text of {longest:,} tokens. With an answer of {steps}, that is "
            f"over the limit of {limit:,}. Shorten it."
        )
    found = [Answer(prompt, (), (), False) for prompt, _ in asks]
    report(found.copy)
    starts = {prompt: read(model, prompt) for prompt in dict(asks)}
    going = {at: starts[prompt] for at, (prompt, _) in enumerate(asks)}
    for step in paced(range(steps), found.copy):
        for at, context in going.items():
            token, so_far = context.next.draw(asks[at][1], step).token_id, found[at]
            ids, probs = (*so_far.ids, token), (*so_far.probs, float(context.next.probs[token]))
            found[at] = Answer(so_far.prompt, ids, probs, has_ended(model, ids))
        unended = [at for at in going if not found[at].ended and step < steps - 1]
        moves = [(going[at], found[at].ids[-1]) for at in unended]
        going = dict(zip(unended, advance(model, moves), strict=True))
    return found
