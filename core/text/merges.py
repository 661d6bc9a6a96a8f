"""How a tokenizer splits a text, and the steps by which one word becomes its tokens."""

import json
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from core.results import short_repr
from core.text.tokens import Tokens, Vocabulary

LONGEST_REPLAY = 20  # bytes; of a longer word, only the tokens near the chosen one are replayed
Method = Literal["merges", "matches", "listed", "added", "other"]


@short_repr
@dataclass(frozen=True, eq=False)
class Split:
    """A text as one tokenizer cuts it. It may be longer than the model can read."""

    vocabulary: Vocabulary
    text: str
    tokens: Tokens
    words: tuple[int | None, ...]  # each token's word; None if the tokenizer added the token

    def word_at(self, at: int) -> range:
        """The positions of the tokens that come from the same word as the token `at`."""
        start, stop, word = at, at + 1, self.words[at]
        while word is not None and start > 0 and self.words[start - 1] == word:
            start -= 1
        while word is not None and stop < len(self.words) and self.words[stop] == word:
            stop += 1
        return range(start, stop)

    def typed(self, positions: range) -> str:
        """The characters that the tokens at these `positions` came from."""
        return self.text[self.tokens.spans[positions[0]][0] : self.tokens.spans[positions[-1]][1]]

    def longest_word(self, among: int) -> int:
        """The first token of the word with the most characters, `among` the first tokens."""
        starts: dict[int, int] = {}
        lengths: dict[int, int] = {}
        for at, word in enumerate(self.words[:among]):
            if word is not None:
                first = starts.setdefault(word, at)
                lengths[first] = self.tokens.spans[at][1] - self.tokens.spans[first][0]
        return max(lengths, key=lengths.__getitem__, default=0)

    def line_costs(self, most: int) -> list[tuple[str, int]]:
        """Each line with the tokens that it takes by itself, if there are from 2 to `most`."""
        lines = [line for line in self.text.splitlines() if line.strip()]
        if not 2 <= len(lines) <= most:
            return []
        return [(line, len(self.vocabulary.encode(line, False))) for line in lines]


@short_repr
@dataclass(frozen=True)
class Stage:
    """A word after one step of its tokenizer."""

    pieces: Tokens
    widths: tuple[int, ...]  # the bytes in each piece; for WordPiece, the characters
    made: int | None = None  # which piece this step made
    rank: int | None = None  # a merge's place in the tokenizer's list, from 1
    rest: str = ""  # the characters that WordPiece has yet to match


@short_repr
@dataclass(frozen=True)
class Replay:
    """The steps from one word to its tokens. The last of the `stages` holds those tokens.

    The `method` is "merges" for byte-level BPE, and "matches" for WordPiece. The others have no
    stages: a "listed" token is looked up whole, an "added" one was not typed, and "other" is a
    kind of tokenizer that is not replayed here.
    """

    method: Method
    word: range  # the positions of the word's tokens in the text
    replayed: range  # those of them that the stages cover
    stages: tuple[Stage, ...] = ()


def split(vocabulary: Vocabulary, text: str) -> Split:
    """Cut `text` into tokens, however many. It needs no weights."""
    encoding = vocabulary.read(text)
    tokens = vocabulary.spell(encoding.ids, tuple(encoding.offsets))
    return Split(vocabulary, text, tokens, tuple(encoding.word_ids))


def replay(found: Split, at: int) -> Replay:
    """Apply the tokenizer's own rules, one at a time, to the word that holds the token `at`."""
    vocabulary, word = found.vocabulary, found.word_at(at)
    if found.words[at] is None:
        return Replay("added", word, word)
    typed = found.typed(word)
    listed = vocabulary.backend.get_added_tokens_decoder().get(found.tokens.ids[at])
    if listed and (found.tokens.kinds[at] != "unknown" or typed == listed.content):
        return Replay("listed", word, word)
    method: Method = "other"
    part, stages = word, []
    if vocabulary.scheme == "byte-level BPE":
        part, spelling = _near(found, word, at)
        method, stages = "merges", _merge(vocabulary, spelling)
    elif vocabulary.scheme == "WordPiece":
        method, stages = "matches", _match(vocabulary, typed)
    if stages and stages[-1].pieces.ids == found.tokens.ids[part.start : part.stop]:
        return Replay(method, word, part, tuple(stages))
    # Some BPE tokenizers first look the whole word up, and merge only if it is not there.
    return Replay("listed" if method == "merges" and len(word) == 1 else "other", word, word)


@lru_cache(maxsize=8)
def merge_ranks(vocabulary: Vocabulary) -> dict[tuple[str, str], int]:
    """Each pair that a BPE tokenizer joins, with its place in the order of learning, from 1."""
    merges = json.loads(vocabulary.backend.to_str())["model"]["merges"]
    return {(left, right): rank for rank, (left, right) in enumerate(merges, 1)}


def _near(found: Split, word: range, at: int) -> tuple[range, str]:
    """A short run of the word's tokens round `at`, and its bytes as the tokenizer writes them.

    No merge crossed the ends of the run, so it has the same merges alone as inside its word.
    """

    def spelling(start: int, stop: int) -> str:
        return "".join(map(found.vocabulary.backend.id_to_token, found.tokens.ids[start:stop]))

    start, stop = at, at + 1
    while start > word.start and len(spelling(start - 1, stop)) <= LONGEST_REPLAY:
        start -= 1
    while stop < word.stop and len(spelling(start, stop + 1)) <= LONGEST_REPLAY:
        stop += 1
    return range(start, stop), spelling(start, stop)


def _merge(vocabulary: Vocabulary, spelling: str) -> list[Stage]:
    """BPE: of all neighbouring pairs, join the one that was learned first, until none is listed."""
    ranks, pieces = merge_ranks(vocabulary), list(spelling)

    def stage(made: int | None = None, rank: int | None = None) -> Stage:
        ids = [vocabulary.backend.token_to_id(piece) for piece in pieces]
        return Stage(vocabulary.spell(ids), tuple(map(len, pieces)), made, rank)

    stages = [stage()]
    while listed := [(ranks[p], at) for at, p in enumerate(pairwise(pieces)) if p in ranks]:
        rank, at = min(listed)
        pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
        stages.append(stage(at, rank))
    return stages


def _match(vocabulary: Vocabulary, typed: str) -> list[Stage]:
    """WordPiece: take the longest token that starts the rest of the word, until none is left."""
    normalizer, model = vocabulary.backend.normalizer, vocabulary.backend.model
    word = (normalizer.normalize_str(typed) if normalizer else typed).strip()
    ids: list[int] = []
    widths: list[int] = []
    rest, stages = word, [Stage(vocabulary.spell([]), (), rest=word)]
    while rest and len(word) <= model.max_input_chars_per_word:
        prefix = model.continuing_subword_prefix if ids else ""
        fits = (n for n in range(len(rest), 0, -1) if _has(vocabulary, prefix + rest[:n]))
        if not (width := next(fits, 0)):
            break
        ids.append(model.token_to_id(prefix + rest[:width]))
        widths.append(width)
        rest = rest[width:]
        stages.append(Stage(vocabulary.spell(ids), tuple(widths), len(ids) - 1, rest=rest))
    if rest:  # it gives up on the whole word
        unknown = vocabulary.spell([model.token_to_id(model.unk_token)])
        stages.append(Stage(unknown, (len(word),), 0))
    return stages


def _has(vocabulary: Vocabulary, spelling: str) -> bool:
    return vocabulary.backend.model.token_to_id(spelling) is not None
