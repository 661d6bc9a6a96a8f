"""A model's table of embeddings: which tokens lie near each other, and a flat map of a few."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from core.errors import InputError
from core.limits import Range
from core.network.heads import Array, array
from core.network.model import Model
from core.results import short_repr
from core.text.tokens import Ids, Tokens, Vocabulary

MAP_WORDS = Range(3, 30)


@short_repr
@dataclass(frozen=True, eq=False)
class Nearest:
    """Every token of the vocabulary, by how alike its embedding is to one vector."""

    cosines: Array  # (vocabulary,), by token id
    order: Any  # (vocabulary,): the token ids, nearest first

    def top(self, count: int, without: Ids = ()) -> list[int]:
        """The ids of the `count` nearest tokens, apart from those in `without`."""
        left_out = set(without)
        nearest = self.order[: count + len(left_out)].tolist()
        return [token for token in nearest if token not in left_out][:count]

    def rank(self, token: int, without: Ids = ()) -> int:
        """The place of `token` among the rest, from 1 for the nearest."""
        nearer = self.order[: int(np.argmax(self.order == token))]
        return 1 + int(np.isin(nearer, without, invert=True).sum())


@short_repr
@dataclass(frozen=True, eq=False)
class WordMap:
    """Some words' embeddings, flattened to the two directions in which they differ most."""

    points: Array  # (word, 2)
    kept: float  # the share of the words' variance that the two directions hold
    cosines: Array  # (word, word), of the whole embeddings
    width: int  # the numbers in a whole embedding

    @property
    def nearest(self) -> list[int]:
        """For each word, the index of the other word whose whole embedding is most alike."""
        return _nearest_other(-self.cosines)

    @property
    def nearest_on_map(self) -> list[int]:
        """For each word, the index of the other word that is drawn closest to it."""
        return _nearest_other(np.linalg.norm(self.points[:, None] - self.points, axis=-1))


def in_a_sentence(vocabulary: Vocabulary, word: str) -> Tokens:
    """The tokens of `word` after a space, as inside a sentence, unless it has fewer without."""
    spelled = [vocabulary.word(word.strip()), vocabulary.word(" " + word.strip())]
    return _known(vocabulary, min(reversed(spelled), key=len), word)


def neighbours(model: Model, text: str, count: int = 8) -> pd.DataFrame:
    """The `count` other tokens whose embeddings are nearest to that of `text`, such as " cat".

    The table has the columns `token` and `cosine`, and token ids as its index. A text of several
    tokens stands for the average of their embeddings.
    """
    Range(1, model.vocabulary.size - 1).check("count", count)
    ids = _known(model.vocabulary, model.vocabulary.word(text), text).ids
    found = nearest(model, ids)
    top = found.top(count, without=ids)
    columns = {"token": [model.vocabulary.text([t]) for t in top], "cosine": found.cosines[top]}
    return pd.DataFrame(columns, index=pd.Index(top, name="id"))


@torch.inference_mode()
def nearest(model: Model, word: Ids, minus: Ids = (), plus: Ids = ()) -> Nearest:
    """Compare every embedding with `word` − `minus` + `plus`, each given as its token ids."""
    table = _table(model)  # (vocabulary, width)
    vector = _embedding(table, word) - _embedding(table, minus) + _embedding(table, plus)
    lengths = table.norm(dim=1) * vector.norm()
    cosines = array(table @ vector / lengths.clamp(min=1e-12))
    return Nearest(cosines, np.argsort(-cosines, kind="stable"))


@torch.inference_mode()
def word_map(model: Model, words: tuple[Ids, ...]) -> WordMap:
    """Principal component analysis of the embeddings of `words`, each scaled to length 1."""
    if len(set(words)) not in MAP_WORDS:
        raise InputError(
            f"A map takes from {MAP_WORDS.low} to {MAP_WORDS.high} different words, and this "
            f"list has {len(set(words)):,}."
        )
    table = _table(model)
    vectors = torch.stack([_embedding(table, word) for word in words])  # (word, width)
    units = array(torch.nn.functional.normalize(vectors, dim=1))
    left, spread, _ = np.linalg.svd(units - units.mean(0), full_matrices=False)
    points = left[:, :2] * spread[:2]
    points *= np.where(points[0] > 0, -1, 1)  # either sign is right: keep the first word in place
    kept = (spread[:2] ** 2).sum() / max((spread**2).sum(), 1e-30)
    return WordMap(points, float(kept), units @ units.T, table.shape[1])


def _table(model: Model) -> Tensor:
    body: Any = model.body
    table: Tensor = body.get_input_embeddings().weight[: model.vocabulary.size]
    return table


def _embedding(table: Tensor, ids: Ids) -> Tensor:
    """The average embedding of these tokens, (width,). Of no tokens, it is all zeros."""
    return table[list(ids)].sum(0) / max(len(ids), 1)


def _known(vocabulary: Vocabulary, tokens: Tokens, word: str) -> Tokens:
    if "unknown" in tokens.kinds:
        raise InputError(
            f"{vocabulary.title} cannot spell “{word.strip()[:40]}”, so it has no embedding for it."
        )
    return tokens


def _nearest_other(distances: Array) -> list[int]:
    others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances)
    return [int(at) for at in others.argmin(1)]
