"""The tokens written so far: as a setting, and as prose in the text box.

In a link, `w1024.262.f6342` is token 262, then 6342 by force, both with a window of 1,024 tokens.
A step with no window before it was taken with the link's own.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from markupsafe import Markup

from core.branches import MAX_BRANCHES, MAX_STEPS, Move, Path, with_path
from explorer.runtime.writer import Writing
from explorer.session.settings import Sentence, Setting
from explorer.ui import controls
from explorer.ui.markup import h, join
from explorer.ui.words import as_word

_DARKEST_SURPRISE = 8  # a probability of about 1 in 3,000


@dataclass(frozen=True, eq=False)
class Steps(Setting[Path]):
    default: Path = ()

    @property
    def expected(self) -> str:
        return f"up to {MAX_STEPS} of this model's token ids"

    def parse(self, raw: str) -> Path:
        return _parse(raw)

    def write(self, value: Path) -> str:
        return _write(value)


@dataclass(frozen=True, eq=False)
class Branches(Setting[tuple[Path, ...]]):
    default: tuple[Path, ...] = ()

    @property
    def expected(self) -> str:
        return f"up to {MAX_BRANCHES} lists of this model's token ids"

    def parse(self, raw: str) -> tuple[Path, ...]:
        return reduce(with_path, map(_parse, raw.split("_", MAX_BRANCHES - 1)), ())

    def write(self, value: tuple[Path, ...]) -> str:
        return "_".join(map(_write, value))


def _parse(raw: str) -> Path:
    if not re.fullmatch(rf"((w[1-9]\d{{0,6}}\.)?f?\d{{1,7}}(\.|$)){{0,{MAX_STEPS}}}", raw):
        raise ValueError(raw)
    path, window = [], None
    for letter, number in re.findall(r"([wf]?)(\d+)", raw):
        if letter == "w":
            window = int(number)
        else:
            path.append(Move(int(number), letter == "f", window))
    return tuple(path)


def _write(path: Path) -> str:
    parts, window = [], None
    for move in path:
        if move.window != window:
            window = move.window
            parts.append(f"w{window}")
        parts.append(f"f{move.token}" if move.forced else str(move.token))
    return ".".join(parts)


def coming(label: str) -> Markup:
    """The token that is about to be added."""
    word = as_word(label)
    return join(" " if word != label else None, h("span.coming", word))


def plainly(pieces: Sequence[str]) -> Markup:
    """What the model wrote, with no shading."""
    return h("span.plain", "".join(pieces))


def in_the_box(text: Sentence, typed: str, writing: Writing) -> Markup:
    """What the model wrote, shaded by how unlikely it found each token, and the one to come."""
    vocabulary, context = writing.model.vocabulary, writing.context
    start = len(context.ids) - len(writing.path)
    pieces = vocabulary.prose(context.ids)[start:]
    written = []
    for step, piece in enumerate(pieces):
        style = "forced" if writing.path[step].forced else ""
        if start + step < context.dropped:
            style = "dropped"
        shade = min(writing.log[step].surprise / _DARKEST_SURPRISE, 1)
        written.append(h(f"span.{style}", piece, style=f"--shade:{shade:.2f}"))
    if not writing.ended:
        written.append(coming(writing.label(writing.draw.token_id)))

    cut = len(typed) if context.dropped >= start else 0
    if 0 < context.dropped < start:
        cut = vocabulary.tokenize(typed).spans[context.dropped][0]
    own = [h("span.dropped", typed[:cut]), typed[cut:]]
    return controls.continued(text, own, written)
