"""A text as its tokens, and several tokenizers side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from markupsafe import Markup

from core.catalog import Listing
from core.text.merges import Replay, Split
from explorer.ui.controls import button
from explorer.ui.hints import spelling_hints
from explorer.ui.markup import columns, h, heading, join, meter, more, picture, strip, token
from explorer.ui.words import count, say, verdict
from explorer.views.tokens import settings as s
from explorer.views.tokens import steps

MOST_SHOWN = 2_000  # tokens; a longer text is still counted in full
MOST_COMPARED = 300
MOST_LINES = 6
_FEW = 16  # up to this many tokens are drawn large


def plain(found: Split) -> Markup:
    """The tokens alone. A click on one shows how it was made."""
    tokens = found.tokens
    chips = [
        token(tokens, n, under=token_id, action=s.AT.to(n) | s.PLAIN.reset())
        for n, token_id in enumerate(tokens.ids[:MOST_SHOWN])
    ]
    how = button("See how a word is cut", s.PLAIN.reset())
    return join(
        picture((_heading(found), _strip(found, chips), how), style="splitting alone"),
        verdict(_total(found), _too_long(found)),
        spelling_hints(tokens),
    )


def split(found: Split, replay: Replay, at: int) -> Markup:
    tokens, costs = found.tokens, found.line_costs(MOST_LINES)

    def chips() -> Iterator[Markup]:
        for n, token_id in enumerate(tokens.ids[:MOST_SHOWN]):
            style = "selected" if n == at else "kin" if n in replay.word else ""
            yield token(tokens, n, style, under=token_id, action=s.AT.to(n))
            if costs and tokens.labels[n].endswith("↵"):
                yield h("span.break")

    left = _heading(found), _line_meters(costs), _strip(found, chips())
    ladder = steps.ladder(found, replay)
    stacked = len(tokens) <= _FEW and not costs
    return join(
        picture((left, ladder) if stacked else columns(left, ladder), style="splitting"),
        verdict(_total(found), _costs(costs) or steps.finding(found, replay), _too_long(found)),
        spelling_hints(tokens),
    )


def compared(rows: Mapping[Listing, Split | Markup]) -> Markup:
    """Each model has its split, or else the reason why there is none."""
    splits = [found for found in rows.values() if isinstance(found, Split)]
    most = max((len(found.tokens) for found in splits), default=1)
    drawn = (
        h("section", _about(found, most), _chips(found))
        if isinstance(found, Split)
        else h("section", heading(listing.title), found)
        for listing, found in rows.items()
    )
    style = "many" if len(rows) > 2 else "few" if most <= _FEW else ""
    listed = h(f"div.scroll.{style}", drawn, tabindex=0, role="group", aria_label="Tokenizers")
    return join(picture(listed, style="tokenizers"), _comparison(splits))


def _heading(found: Split) -> Markup:
    ids = h("small", "with their ids, which are all that the model gets. ␣ is a space.")
    return heading(count(len(found.tokens), "token"), ids)


def _strip(found: Split, chips: Iterable[Markup]) -> Markup:
    length = len(found.tokens)
    rest = more(length - MOST_SHOWN, "more tokens are counted, but not drawn")
    return strip([*chips, *filter(None, [rest])], s.AT.label, "few" if length <= _FEW else "")


def _about(found: Split, most: int) -> Markup:
    vocabulary, length = found.vocabulary, len(found.tokens)
    kind = f"{vocabulary.scheme}, {vocabulary.size:,} in its vocabulary"
    label = h("b", count(length, "token"))
    return h(
        "div", heading(vocabulary.title), h("p.caption", kind), meter(label, length / most, "")
    )


def _chips(found: Split) -> Markup:
    tokens = found.tokens
    chips = [token(tokens, at) for at in range(min(len(tokens), MOST_COMPARED))]
    rest = filter(None, [more(len(tokens) - MOST_COMPARED)])
    return strip([*chips, *rest], f"The tokens of {found.vocabulary.title}")


def _comparison(splits: Sequence[Split]) -> Markup | None:
    if len(splits) < 2:
        return None
    lengths = [len(found.tokens) for found in splits]

    def those_with(length: int) -> list[str]:
        return [found.vocabulary.title for found in splits if len(found.tokens) == length]

    fewest, most = those_with(min(lengths)), those_with(max(lengths))
    if min(lengths) == max(lengths):
        finding = say(
            "**They all need {tokens}** for this text.", tokens=count(lengths[0], "token")
        )
    else:
        finding = say(
            "**{fewest} {need} the fewest [[tokens]]: {low:,}.** {most} {also_need} {high:,}.",
            fewest=_listed(fewest),
            need="needs" if len(fewest) == 1 else "need",
            low=min(lengths),
            most=_listed(most),
            also_need="needs" if len(most) == 1 else "need",
            high=max(lengths),
        )
    adding = [found.vocabulary.title for found in splits if None in found.words]
    losing = [found.vocabulary.title for found in splits if "unknown" in found.tokens.kinds]
    return verdict(
        finding,
        adding and f"The count for {_listed(adding)} includes markers that you did not type.",
        losing and f"{_listed(losing)} cannot spell some of the text, so that part is lost.",
    )


def _listed(titles: Sequence[str]) -> str:
    return f"{', '.join(titles[:-1])} and {titles[-1]}" if len(titles) > 1 else titles[0]


def _line_meters(costs: Sequence[tuple[str, int]]) -> list[Markup]:
    most = max((cost for _, cost in costs), default=0) or 1
    return [meter(h("bdi", line[:80]), cost / most, count(cost, "token")) for line, cost in costs]


def _total(found: Split) -> Markup:
    added = found.words.count(None)
    return say(
        "{title}'s [[tokenizer]] cuts {characters} into **{tokens}**{added}.",
        title=found.vocabulary.title,
        characters=count(len(found.text), "character"),
        tokens=count(len(found.tokens) - added, "token"),
        added=f", and adds {count(added, 'marker')}" if added else "",
    )


def _costs(costs: Sequence[tuple[str, int]]) -> Markup | None:
    lengths = [cost for _, cost in costs]
    if not lengths or not 0 < min(lengths) * 1.1 <= max(lengths):
        return None
    return say(
        "Line {dear} takes **{ratio:.1f} times as many** as line {cheap}.",
        dear=lengths.index(max(lengths)) + 1,
        cheap=lengths.index(min(lengths)) + 1,
        ratio=max(lengths) / min(lengths),
    )


def _too_long(found: Split) -> Markup | None:
    context = found.vocabulary.full_context
    if len(found.tokens) <= context:
        return None
    return say("The text does not fit in the model's [[context]] of {n:,} tokens.", n=context)
