"""The parallel page's picture: every position's guesses, from one pass."""

from dataclasses import dataclass
from itertools import pairwise
from unicodedata import bidirectional, category

from markupsafe import Markup

from core.predictions import Predictions
from core.text.tokens import Vocabulary
from explorer.figures.bars import Bars, probability_bars
from explorer.figures.chart import Figure, Pick, chart
from explorer.figures.guesses import Row, guess_rows
from explorer.runtime.memo import remembered
from explorer.session.settings import Position
from explorer.ui.hints import byte_hint, token_hints
from explorer.ui.markup import chip, columns, h, join, picture, stat, stats, strip, table
from explorer.ui.words import as_words, chance, count, named, ordinal, say, shape, term, verdict

GUESSES = 5
MOST_ROWS = 16  # a longer text reads better as prose
_LARGE_TYPE_TOKENS = 100
_DARKEST_SURPRISE = 12


@dataclass(frozen=True)
class Scored:
    """A text's predictions, and the position that `setting` has chosen in it."""

    vocabulary: Vocabulary
    found: Predictions
    setting: Position
    at: int

    @property
    def as_prose(self) -> bool:
        """Rows would cut up a character that spans several tokens, and prose does not."""
        return len(self.found.tokens) > MOST_ROWS or "partial" in self.found.tokens.kinds

    @property
    def at_the_end(self) -> bool:
        return self.at == len(self.found.ranks)

    def guesses(self, at: int) -> list[str]:
        """The top guesses. The real token has its label from the text, where no byte is alone."""
        tokens = self.found.tokens
        real = {} if at == len(self.found.ranks) else {tokens.ids[at + 1]: tokens.labels[at + 1]}
        ids = self.found.top_ids[at, :GUESSES].tolist()
        return [real.get(token) or self.vocabulary.label(token) for token in ids]


def every_guess(scored: Scored) -> Markup:
    if scored.as_prose:
        drawn = columns([_shading(), prose(scored)], readout(scored), style="aside")
    else:
        drawn = _rows(scored)
    return join(picture(drawn, totals(scored.found)), _finding(scored), _hints(scored))


def moving_parts(scored: Scored) -> Markup:
    """All that changes when another position is chosen."""
    if scored.as_prose:
        return join(prose(scored), readout(scored), _finding(scored), _hints(scored))
    return _finding(scored)


def _rows(scored: Scored) -> Markup:
    headings = join(
        h("div.step", h("b", "Each position has read"), h("span", "only the text so far")),
        h("div.step", h("b", "The real next token"), h("span", "and how the model ranked it")),
        h("div.step", h("b", "The top guesses"), h("span", "✓ marks the real one")),
    )
    size = len(scored.found.tokens)
    figure = _figure(scored.vocabulary, scored.found)
    drawn = chart(figure, row=Pick(scored.setting, size, scored.at), above=headings)
    return h("div.guess-rows", drawn, style=f"--count:{size}")


@remembered
def _figure(vocabulary: Vocabulary, found: Predictions) -> Figure:
    labels, rows = found.tokens.labels, []
    reals = list(zip(labels[1:], found.ranks.tolist(), found.probs.tolist(), strict=True))
    for at, real in enumerate([*reals, (None, 0, 0)]):
        guesses = [vocabulary.label(token) for token in found.top_ids[at, :GUESSES].tolist()]
        rows.append(Row(labels[: at + 1], guesses, found.top_probs[at, :GUESSES].tolist(), *real))
    return guess_rows(rows)


def _shading() -> Markup:
    scale = h("span.shading", "expected", h("i"), "surprising")
    return h("p.caption", "Click a token to see what the model had guessed in its place.", scale)


def prose(scored: Scored) -> Markup:
    """The text, shaded by surprise. A click on a token chooses the position that guessed it."""
    first, *pieces = _uncut(scored.vocabulary.prose(scored.found.tokens.ids))
    spans, start = [h("span", first)], 0
    for at, piece in enumerate(pieces):
        # A piece also stands for the empty ones before it, which only the arrow keys can reach.
        shade = min(scored.found.surprises[start : at + 1].max() / _DARKEST_SURPRISE, 1)
        tag = "span.selected" if at == scored.at else "span"
        if piece and start <= scored.at <= at:
            tag += ".outlined"
        spans.append(h(tag, piece, style=f"--shade:{shade:.2f}", action=scored.setting.to(at)))
        if piece:
            start = at + 1
    tag = "span.end.selected.outlined" if scored.at_the_end else "span.end"
    spans.append(h(tag, "?", action=scored.setting.to(len(pieces))))
    size = "running long" if len(spans) > _LARGE_TYPE_TOKENS else "running"
    text = strip([h("p", spans, dir="auto")], "The text, shaded by surprise", size)
    return h("div.shaded-text", text, id=f"{scored.setting.name}-prose")


def _uncut(pieces: list[str]) -> list[str]:
    """Move text on to the next piece where a cut would spoil it: before an accent, or inside an
    Arabic word, whose letters Safari joins only within one element."""
    whole = list(pieces)
    for left, right in pairwise(at for at, piece in enumerate(pieces) if piece):
        before, after = pieces[left][-1], pieces[right][0]
        arabic = {bidirectional(before), bidirectional(after)} <= {"AL", "NSM"}
        if arabic or category(after).startswith("M"):
            whole[left], whole[right] = "", whole[left] + whole[right]
    return whole


def readout(scored: Scored) -> Markup:
    """The chosen position's top guesses, and the real token among them or below."""
    found, at = scored.found, scored.at
    labels, probs = scored.guesses(at), found.top_probs[at, :GUESSES].tolist()
    colours, texts = ["gpt-soft"] * GUESSES, [chance(prob) for prob in probs]
    if not scored.at_the_end:
        row = min(int(found.ranks[at]) - 1, GUESSES)
        labels[row : row + 1] = [found.tokens.labels[at + 1]]
        probs[row : row + 1] = [float(found.probs[at])]
        colours[row : row + 1] = ["chosen"]
        texts[row : row + 1] = [f"{chance(probs[row])} ✓ real"]
    bars = Bars(f"The guesses after reading {count(at + 1, 'token')}", probs, colours, texts)
    figure = probability_bars("Guesses at this position", as_words(labels), bars)
    return h("div.guess-bars", chart(figure), id=f"{scored.setting.name}-bars")


def totals(found: Predictions, *others: Markup) -> Markup:
    scored = len(found.ranks)
    return stats(
        stat(f"{found.hits(1):,} of {scored:,}", "top guesses right"),
        stat(f"{found.hits(GUESSES):,} of {scored:,}", "in the top five"),
        stat(f"{found.loss:.2f}", term("loss")),
        stat(f"{found.perplexity:,.1f}", term("perplexity")),
        *others,
        style="totals",
    )


def position_in_words(scored: Scored) -> Markup:
    found, at = scored.found, scored.at
    read, top = named(found.tokens.labels[at]), scored.guesses(at)[0]
    if scored.at_the_end:
        return say(
            "After {read}, the model guesses {top}. The text ends here, so that is not scored.",
            read=read,
            top=named(top),
        )
    real, rank = found.tokens.labels[at + 1], int(found.ranks[at])
    template = "After {read} came {real}. "
    if rank == 1:
        template += "That was the model's **top guess**, at {share}."
    else:
        template += "The model ranked it **{rank}**, at {share}. Its top guess was {top}."
    return say(
        template,
        read=read,
        real=named(real, "chosen"),
        rank=ordinal(rank),
        share=chance(float(found.probs[at])),
        top=named(top),
    )


def _finding(scored: Scored) -> Markup:
    total = say("One pass scored {all}.", all=count(len(scored.found.ranks), "guess"))
    return verdict(total, position_in_words(scored), id="position-verdict")


def _hints(scored: Scored) -> Markup:
    shown = [scored.at] if scored.as_prose else range(len(scored.found.tokens))
    guesses = [label for at in shown for label in scored.guesses(at)]
    return h("div", token_hints(scored.found.tokens), byte_hint(guesses), id="position-hints")


def numbers(found: Predictions) -> Markup:
    rows = (
        [at, chip(read), chip(target), f"{rank:,}", chance(prob), f"{surprise:.4f}"]
        for at, read, target, rank, prob, surprise in found.table().itertuples()
    )
    head = ["Position", "Token read", "Real next token", "Its rank", "Its probability", "Surprise"]
    logits = stat(shape(*found.logits_shape), say("[[logits]]: positions, vocabulary"))
    finding = say(
        "The less probable the real token, the greater the [[surprise]]. The average of the last "
        "column is the [[loss]], **{loss:.4f}**. Training works to lower it.",
        loss=found.loss,
    )
    drawn = picture(table("Every position", head, rows, "positions"), totals(found, logits))
    return join(drawn, verdict(finding))
