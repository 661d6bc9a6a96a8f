"""Each feature of the tokens page, in plain transformers."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from core.catalog import Listing
from core.embeddings import Nearest, WordMap
from core.meanings import Followed
from core.text.merges import Replay, Split
from core.text.tokens import Ids, Tokens
from explorer.views.samples import Sample, loading

_MERGES = """\
merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
rank = {tuple(pair): number for number, pair in enumerate(merges)}
while listed := [(rank[pair], i) for i, pair in enumerate(pairwise(pieces)) if pair in rank]:
    _, i = min(listed)  # the pair that was learned first
    pieces[i : i + 2] = [pieces[i] + pieces[i + 1]]
"""
_MATCHES = """\
vocabulary, pieces = tokenizer.get_vocab(), []
prefix = ""
while rest:
    fits = [n for n in range(1, len(rest) + 1) if prefix + rest[:n] in vocabulary]
    if not fits or len(rest) > tokenizer.backend_tokenizer.model.max_input_chars_per_word:
        pieces = [tokenizer.unk_token]
        break
    pieces.append(prefix + rest[: max(fits)])  # the longest match
    prefix, rest = "##", rest[max(fits) :]
"""
_TABLE = "table = model.get_input_embeddings().weight[: len(tokenizer)]  # (V, D)\n"


def split(listing: Listing, found: Split) -> Sample:
    ids = found.tokens.ids
    source = f"""\
{_tokenizer(listing)}
ids = tokenizer({found.text!r}).input_ids
print(len(ids), "tokens, starting with", ids[:12])"""
    return Sample(source, f"{len(ids)} tokens, starting with {list(ids[:12])}")


def steps(listing: Listing, found: Split, replay: Replay) -> Sample:
    if not replay.stages:
        return split(listing, found)
    first, source = replay.stages[0], _tokenizer(listing)
    if replay.method == "merges":
        spelling = "".join(map(found.vocabulary.backend.id_to_token, first.pieces.ids))
        source = f"import json\nfrom itertools import pairwise\n\n{source}\n"
        source += (
            f"pieces = list({spelling!r})  # a character for each byte: Ġ is a space\n{_MERGES}"
        )
    else:
        source += f"\nrest = {first.rest!r}\n{_MATCHES}"
    source += "print(tokenizer.convert_tokens_to_ids(pieces))"
    return Sample(source, str(list(replay.stages[-1].pieces.ids)))


def compared(text: str, rows: Mapping[Listing, Split | Markup]) -> Sample:
    splits = {listing: found for listing, found in rows.items() if isinstance(found, Split)}
    source = f"""\
from transformers import AutoTokenizer

text = {text!r}
names = {[listing.name for listing in splits]}
print([len(AutoTokenizer.from_pretrained(name)(text).input_ids) for name in names])"""
    return Sample(source, str([len(found.tokens) for found in splits.values()]))


def nearest(listing: Listing, words: Sequence[Tokens], found: Nearest) -> Sample:
    """`words` is one word, or else the three of a sum."""
    lines = [
        f"vector {sign}= table[{list(word.ids)}].mean(0)  # {''.join(word.labels[:8])}"
        for sign, word in zip(("", "-", "+"), words, strict=False)
    ]
    lines.append("cosines = torch.cosine_similarity(table, vector[None])  # (V,)")
    own: Ids = words[0].ids if len(words) == 1 else ()
    if own:
        lines.append(f"cosines[{list(own)}] = -1  # leave the word itself out")
    lines.append("best, ids = cosines.topk(2)")
    lines.append('print(f"tokens {ids.tolist()} lead, at {best[0]:.2f} and {best[1]:.2f}")')
    top = found.top(2, without=own)
    first, second = found.cosines[top]
    prints = f"tokens {top} lead, at {first:.2f} and {second:.2f}"
    return Sample(_model(listing) + _TABLE + "\n".join(lines), prints)


def word_map(listing: Listing, words: Mapping[str, Tokens], found: WordMap) -> Sample:
    ids = [list(word.ids) for word in words.values()]
    source = f"""\
{_model(listing)}{_TABLE}words = {ids}  # each word's token ids
vectors = torch.stack([table[ids].mean(0) for ids in words])  # (word, D)
vectors = torch.nn.functional.normalize(vectors)
left, spread, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
points = left[:, :2] * spread[:2]  # (word, 2): the map
kept = spread[:2].square().sum() / spread.square().sum()
print(f"the map keeps {{kept:.0%}}")"""
    return Sample(source, f"the map keeps {found.kept:.0%}")


def meanings(listing: Listing, sentences: Sequence[str], a: Followed, b: Followed) -> Sample:
    source = f"""\
{_model(listing)}
def vectors(sentence, position):
    ids = tokenizer(sentence, return_tensors="pt").input_ids  # (1, T)
    states = model(ids, output_hidden_states=True).hidden_states  # the input, then each layer
    return torch.stack(states)[1:, 0, position]  # (layer, D)


a = vectors({sentences[0]!r}, {a.at})
b = vectors({sentences[1]!r}, {b.at})
print(f"the lowest cosine is {{torch.cosine_similarity(a, b).min():.2f}}")"""
    return Sample(source, f"the lowest cosine is {a.likeness(b)[2:].min():.2f}")


def _tokenizer(listing: Listing) -> str:
    remark = "  # the model's folder" if listing.folder else ""
    return f"""\
from transformers import AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained({listing.name!r}){remark}"""


def _model(listing: Listing) -> str:
    """The usual start of a sample, without its line for a text."""
    return loading(listing, "").rpartition("ids = ")[0]
