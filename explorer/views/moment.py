"""Where a visitor's decoding stands."""

from dataclasses import dataclass
from functools import cached_property

from core.branches import Move, Path, ids_of
from core.decoding import Context
from core.sampling import Draw, Sampler
from explorer.runtime.writer import Writer
from explorer.views.paths import written


@dataclass(frozen=True)
class Moment:
    """The point between two steps."""

    writer: Writer
    path: Path
    sampler: Sampler
    word: str  # to look up

    @cached_property
    def context(self) -> Context:
        return self.writer.context(ids_of(self.path))

    @cached_property
    def draw(self) -> Draw:
        return self.context.next.draw(self.sampler, len(self.path))

    @property
    def ended(self) -> bool:
        return self.writer.has_ended(self.path)

    def then(self, move: Move) -> dict[str, str]:
        return {"steps": written((*self.path, move))}

    def label(self, token_id: int) -> str:
        """A candidate's label. The tokens before it may hold the start of its character."""
        return self.writer.model.vocabulary.spell([*self.context.ids[-3:], token_id]).labels[-1]
