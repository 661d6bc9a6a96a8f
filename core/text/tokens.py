"""Text to token ids and readable labels, and the limits on input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode

from core.errors import InputError
from core.limits import MAX_TEXT_CHARS
from core.results import short_repr
from core.text.labels import label_pieces, prose_pieces, readable

Ids = tuple[int, ...]
_BYTE_OF = {char: byte for byte, char in bytes_to_unicode().items()}


@short_repr
@dataclass(frozen=True)
class Tokens:
    """A run of tokens. Each field has one entry a token."""

    ids: Ids
    labels: tuple[str, ...]
    kinds: tuple[str, ...]  # "text", "special", "unknown", or "partial" for a part of a character
    spans: tuple[tuple[int, int], ...] = ()  # the characters that it came from, if it was typed

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, start: int, end: int) -> list[int]:
        """The positions of the tokens that overlap characters `start` to `end` of the text."""
        return [at for at, (left, right) in enumerate(self.spans) if left < end and start < right]


class Vocabulary:
    """A model's tokenizer and context length: all that is known of it without its weights.

    `tokenizer` comes from transformers, and `context` is how many tokens the model can read.
    `runs_up_to` shortens the context of a model whose longer texts are not run correctly here.
    `limit` bounds only the texts that `tokenize` accepts.
    """

    def __init__(
        self,
        title: str,
        tokenizer: Any,
        context: int,
        limit: int | None = None,
        runs_up_to: int | None = None,
    ) -> None:
        self.title, self.full_context = title, context
        self.context = min(context, runs_up_to or context)
        self.limit = min(self.context, limit or context)
        self.size: int = len(tokenizer)  # the model's own tables may have spare rows
        self.tokenizer = tokenizer  # it holds the chat template, if there is one
        self.mask_id: int | None = tokenizer.mask_token_id
        self._unknown = tokenizer.unk_token_id if tokenizer.unk_token != tokenizer.eos_token else -1
        self.backend = tokenizer.backend_tokenizer
        self.backend.no_truncation()
        self.backend.no_padding()
        self._added = self.backend.get_added_tokens_decoder()
        self._byte_level = "ByteLevel" in repr(self.backend.decoder)
        algorithm = type(self.backend.model).__name__  # such as "BPE" or "WordPiece"
        self.scheme: str = f"byte-level {algorithm}" if self._byte_level else algorithm
        self._joiner = "##" if self.scheme == "WordPiece" else None
        self._labelled: dict[int, tuple[str, str]] = {}  # each token that has been seen

    def tokenize(self, text: str) -> Tokens:
        """The tokens that the model reads for `text`, with any that its tokenizer adds."""
        encoding = self.read(text)
        if len(encoding) > self.limit:
            reader = self.title if self.limit == self.full_context else "GPT Explorer"
            raise InputError(
                f"This text is {len(encoding):,} tokens long, and {reader} reads at most "
                f"{self.limit:,}. Shorten it."
            )
        return self.spell(encoding.ids, tuple(encoding.offsets))

    def read(self, text: str) -> Any:
        """The `Encoding` behind `tokenize`, of any length. A text with no token is refused."""
        if not text:
            raise InputError("Type a few words to begin.")
        encoding = self.encode(text, add_special_tokens=True)
        if all(encoding.special_tokens_mask):
            raise InputError(
                f"Nothing is left: {self.title}'s tokenizer drops spaces and invisible "
                "characters. Type a word."
            )
        return encoding

    def word(self, text: str) -> Tokens:
        """The tokens of a word or phrase by itself, with nothing added."""
        ids = self.encode(text, add_special_tokens=False).ids
        if not ids:
            raise InputError("Type a word.")
        return self.spell(ids)

    def spell(self, ids: Sequence[int], spans: tuple[tuple[int, int], ...] = ()) -> Tokens:
        """Label the token `ids`, which follow one another. `spans` is as in `Tokens`."""
        labelled = list(map(self._by_itself, ids))
        if any(kind == "partial" for _, kind in labelled):  # only these depend on their neighbours
            labelled = self._together(ids)
        labels, kinds = zip(*labelled, strict=True) if labelled else ((), ())
        return Tokens(tuple(ids), labels, kinds, spans)

    def label(self, token: int) -> str:
        """The label of the token with this id, when it stands by itself."""
        return self._by_itself(token)[0]

    def text(self, ids: Sequence[int]) -> str:
        """A causal model's token `ids` as running text, with what is invisible spelled out."""
        return readable(b"".join(map(self._piece, ids)))

    def prose(self, ids: Sequence[int]) -> list[str]:
        """A causal model's tokens as running text, with one string for each of `ids`.

        A character that spans several tokens goes to the last of them, and the others get "".
        """
        return prose_pieces([self._piece(token) for token in ids])

    def encode(self, text: str, add_special_tokens: bool) -> Any:
        """The tokenizer's own `Encoding` of `text`, even if it is longer than the context."""
        check_length(text)
        if re.search("[\ud800-\udfff]", text):
            raise InputError("This text holds half of a character (a lone surrogate). Retype it.")
        return self.backend.encode(text, add_special_tokens=add_special_tokens)

    def _together(self, ids: Sequence[int]) -> list[tuple[str, str]]:
        """The label and the kind of each of the token `ids`, which follow one another."""
        labels, partial = label_pieces([self._piece(token) for token in ids])
        return list(zip(labels, map(self._kind, ids, partial), strict=True))

    def _by_itself(self, token: int) -> tuple[str, str]:
        if token not in self._labelled:
            (self._labelled[token],) = self._together([token])
        return self._labelled[token]

    def _kind(self, token: int, partial: bool) -> str:
        if token == self._unknown:
            return "unknown"
        if token in self._added and self._added[token].special:
            return "special"
        return "partial" if partial else "text"

    def _piece(self, token: int) -> bytes:
        """The bytes that a token stands for, in place of its tokenizer's inner spelling."""
        spelling: str | None = self.backend.id_to_token(token)
        if not spelling:  # some output layers are padded to a round size
            return f"‹unused-{token}›".encode()
        if token in self._added:
            return spelling.encode()
        if self._byte_level:
            return bytes(_BYTE_OF[char] for char in spelling)
        if self._joiner:
            return re.sub(f"^{self._joiner}(?=.)", "…", spelling).encode()
        if byte := re.fullmatch("<0x([0-9A-F]{2})>", spelling):
            return bytes.fromhex(byte[1])
        return spelling.replace("▁", " ").encode()


def check_length(text: str) -> None:
    """Raise an InputError if `text` has too many characters to be worth tokenizing."""
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"This text is over {MAX_TEXT_CHARS:,} characters long. Shorten it.")
