"""Decoding for visitors: each step is computed once, batched with others', and often in advance."""

from dataclasses import dataclass
from typing import NamedTuple

from core.branches import MAX_STEPS, Move, Path, ids_of
from core.decoding import Context, advance, read
from core.network.model import Model
from core.sampling import Sampler
from core.text.tokens import Ids
from explorer.runtime import jobs
from explorer.runtime.memo import MEMO, MISSING, Memo
from explorer.runtime.worker import Job, Rank
from explorer.ui import component as ui

_WORTH_STEPPING = 3  # further than this from a cached context, one pass is quicker
_LOOK_AHEAD_SECONDS = 3.0
# Apart from the shared memo, where a busy class's caches would push these small entries out.
_LOG = Memo(50 * 10**6)


class Entry(NamedTuple):
    """How the model rated a token at the moment it was appended."""

    probability: float
    rank: int


@dataclass(frozen=True)
class Writer:
    model: Model
    prompt: Ids
    window: int

    def context(self, written: Ids) -> Context:
        """The model after the prompt and `written`, from the longest start that is still cached."""
        known = len(written)
        while known and MEMO.get((self, written[:known])) is MISSING:
            known -= 1
        if len(written) - known > _WORTH_STEPPING:
            known = len(written)
        ids = self.prompt + written[:known]
        rank = jobs.rank_for(len(ids))
        first = Job(read, (self.model, ids, self.window), rank, (self, written[:known]))
        context: Context = jobs.fetch(first)
        for length in range(known + 1, len(written) + 1):
            context = jobs.fetch(self._step(context, written[:length]))
        return context

    def entries(self, path: Path) -> list[Entry]:
        """The log of a path. From a link on a cold server, this replays it."""
        ids, entries = ids_of(path), []
        with ui.progress("Replaying the steps") as report:
            for length in range(1, len(ids) + 1):
                entries.append(self._entry(ids[:length]))
                report(length / len(ids))
        return entries

    def _entry(self, written: Ids) -> Entry:
        key = self.model.config.name_or_path, self.prompt, self.window, written
        entry: Entry = _LOG.get(key)
        if entry is MISSING:
            opinion = self.context(written[:-1]).next
            entry = Entry(float(opinion.probs[written[-1]]), opinion.rank(written[-1]))
            _LOG.put(key, entry)
        return entry

    def has_ended(self, path: Path) -> bool:
        return len(path) >= MAX_STEPS or bool(path and path[-1].token in self.model.end_ids)

    def continued(self, path: Path, sampler: Sampler, steps: int) -> Path:
        for _ in range(steps):
            if not self.has_ended(path):
                path += (Move(self.context(ids_of(path)).next.draw(sampler, len(path)).token_id),)
                self._entry(ids_of(path))
        return path

    def look_ahead(self, written: Ids) -> bool:
        """Start on the step to `written` if nobody is waiting. True if it is soon there."""
        if MEMO.get((self, written)) is not MISSING:
            return True
        if jobs.WORKER.backlog:
            return False
        job = self._step(self.context(written[:-1]), written)
        quick, job.rank = job.rank == Rank.QUICK, Rank.AHEAD
        return jobs.WORKER.submit(job, _LOOK_AHEAD_SECONDS).done.wait(0.15 * quick)

    def _step(self, context: Context, written: Ids) -> Job:
        rank = jobs.rank_for(self.window if len(context.ids) >= self.window else 1)
        return Job(advance, (self.model,), rank, (self, written), item=(context, written[-1]))
