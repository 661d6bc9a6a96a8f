"""How one word became its tokens: a row for each step of the tokenizer."""

import re

from markupsafe import Markup

from core.text.labels import visible
from core.text.merges import Replay, Split, Stage
from explorer.ui.markup import h, heading, join
from explorer.ui.words import caption, count, say

_LONGEST_NAME = 24
_EXPLAINED = {
    "merges": "It starts as [[bytes]]. Each row applies the earliest [[merge]] that fits, from a "
    "numbered list that the tokenizer learned. It stops when none fits.",
    "matches": "WordPiece has no merges. Each row takes the longest token that starts the rest of "
    "the word. “…” marks a token that continues a word.",
    "listed": "This token is looked up whole in a list, so there are no steps to replay.",
    "added": "You did not type this token. The tokenizer adds it to every text, as a marker.",
    "other": "This tokenizer is of another kind ({scheme}), whose steps this page cannot replay. "
    "It replays byte-level BPE and WordPiece. The tokens shown are still the real ones.",
}


def ladder(found: Split, replay: Replay) -> Markup:
    name, stages = _name(found, replay), replay.stages
    explained = caption(_EXPLAINED[replay.method], scheme=found.vocabulary.scheme)
    title = heading(h("span", "How ", name, " is made"), h("small", "Click any token"))
    if not stages:
        return join(title, explained)
    width = sum(stages[-1].widths)
    rows = (_row(stage, n, stage is stages[-1]) for n, stage in enumerate(stages))
    drawn = h(
        "div.ladder.scroll",
        rows,
        style=f"--bytes:{width};--steps:{len(stages)}",
        data_key=".".join(map(str, stages[-1].pieces.ids)),
        tabindex=0,
        role="group",
        aria_label="The tokenizer's steps",
    )
    return join(title, explained, drawn)


def finding(found: Split, replay: Replay) -> Markup | None:
    """What the steps came to."""
    steps, template = len(replay.stages) - 1, None
    if replay.method == "merges":
        template = "{word} starts as {bytes}, and after {merges} it is **{tokens}**."
        if replay.replayed != replay.word:
            template = template.replace("{word}", "This part of a long word")
        if not steps:
            template = "No [[merge]] fits {word}, so each of its {bytes} is a token."
        if not steps and len(replay.replayed) == 1:
            template = "{word} is a single byte, so there is nothing to merge."
    elif replay.method == "matches":
        template = "{word} is not in its [[vocabulary]], so it is spelled with **{tokens}**."
        if found.tokens.kinds[replay.word[0]] == "unknown":
            template = "It cannot spell {word}, which becomes **the “unknown” token**."
        elif steps == 1:
            template = "{word} matches **one whole token**."
    if template is None:
        return None
    return say(
        template,
        word=_name(found, replay),
        bytes=count(len(replay.stages[0].pieces), "byte"),
        merges=count(steps, "merge"),
        tokens=count(len(replay.replayed), "token"),
    )


def _name(found: Split, replay: Replay) -> Markup:
    part = replay.replayed
    if replay.method == "matches":  # its tokens may have lost their capitals and accents
        name = visible(found.typed(part))
    else:
        name = visible(found.vocabulary.text(found.tokens.ids[part.start : part.stop]))
    short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
    return join("“", h("bdi", short), "”")


def _row(stage: Stage, number: int, last: bool) -> Markup:
    pieces = stage.pieces
    cells = [
        _cell(label, width, "final" if last else "made" if at == stage.made else "")
        for at, (label, width) in enumerate(zip(pieces.labels, stage.widths, strict=True))
    ]
    if stage.rest:
        cells.append(_cell(visible(stage.rest), len(stage.rest), "rest"))
    step = f"merge {stage.rank:,}" if stage.rank else f"match {number}"
    if not number:
        step = "letters" if stage.rest else "bytes"
    elif "unknown" in pieces.kinds:
        step = "no match"
    return h("div", h("small", step), cells, style=f"--step:{number}")


def _cell(label: str, width: int, style: str) -> Markup:
    """A piece, as wide as its bytes. Of a single byte, the mark “1/3” goes below its character."""
    part = re.fullmatch(r"(.+)\[(\d/\d)]", label) if width == 1 else None
    text = h("bdi", part[1] if part else label, dir="ltr"), part and h("sub", part[2])
    return h(f"span.{style}", text, style=f"grid-column:span {width}")
