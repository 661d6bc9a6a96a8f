"""Decoding for visitors: each step is computed once, batched with others', and often in advance."""

from dataclasses import dataclass, replace

from core.branches import MAX_STEPS, Entry, Move, Path, ids_of
from core.decoding import Context, advance, read
from core.network import prefixes
from core.network.model import Model
from core.sampling import Draw, Sampler
from core.text.tokens import Ids
from explorer.runtime import jobs
from explorer.runtime.memo import MEMO, MISSING, Memo
from explorer.runtime.schedule import Job, Rank
from explorer.runtime.worker import WORKER
from explorer.session.run import waiting

_LOOK_AHEAD_SECONDS = 3.0
# Apart from the shared memo, where a busy class's caches would push these small entries out.
_LOG = Memo(50 * 10**6)


@dataclass(frozen=True, eq=False)
class Writing:
    """A text between two steps."""

    model: Model
    path: Path
    log: tuple[Entry, ...]  # one for each step of the path
    context: Context
    sampler: Sampler
    draw: Draw  # the token that comes next, unless it has ended
    ended: bool

    def label(self, token: int) -> str:
        """A candidate's label. The tokens before it may hold the start of its character."""
        return self.model.vocabulary.spell([*self.context.ids[-3:], token]).labels[-1]


@dataclass(frozen=True)
class Writer:
    """One model, writing on from one prompt."""

    model: Model
    prompt: Ids
    window: int

    def context(self, written: Ids) -> Context:
        """The model after the prompt and `written`."""
        return after_reading(self.model, self.prompt + written, self.window)

    def writing(self, path: Path, sampler: Sampler) -> Writing:
        """Where things stand after `path`, with the token that `sampler` would add."""
        log, context = self.log(path), self.context(ids_of(path))
        draw = context.next.draw(sampler, len(path))
        return Writing(self.model, path, log, context, sampler, draw, self.has_ended(path))

    def log(self, path: Path) -> tuple[Entry, ...]:
        """An entry for each step of a path. From a link on a cold server, this replays it."""
        ids, entries = ids_of(path), []
        with waiting() as report:
            for step, move in enumerate(path):
                window = move.window or self.window
                key = self.model.config.name_or_path, self.prompt, window, ids[: step + 1]
                entry = _LOG.get(key)
                if entry is MISSING:
                    report("Replaying the steps", step / len(path))
                    prediction = replace(self, window=window).context(ids[:step]).next
                    entry = Entry(float(prediction.probs[move.token]), prediction.rank(move.token))
                    _LOG.put(key, entry)
                entries.append(entry)
        return tuple(entries)

    def can_take(self, path: Path) -> bool:
        """Whether this model has every token of a path from a link, and every window."""
        tokens, context = self.model.anatomy.vocabulary, self.model.vocabulary.context
        return all(move.token < tokens and (move.window or 0) <= context for move in path)

    def with_windows(self, path: Path) -> Path:
        """The path, with this window on each step that names none. It then keeps that for good."""
        return tuple(move._replace(window=move.window or self.window) for move in path)

    def has_ended(self, path: Path) -> bool:
        return len(path) >= MAX_STEPS or bool(path and path[-1].token in self.model.end_ids)

    def continued(self, path: Path, sampler: Sampler, steps: int) -> Path:
        """The path with up to `steps` more tokens, drawn by `sampler`."""
        for _ in range(steps):
            if not self.has_ended(path):
                token = self.context(ids_of(path)).next.draw(sampler, len(path)).token_id
                path += (Move(token, window=self.window),)
        return path

    def forced(self, path: Path, tokens: Ids) -> Path:
        """The path with these tokens added, as far as it can go."""
        for token in tokens:
            if not self.has_ended(path) and token < self.model.anatomy.vocabulary:
                path += (Move(token, forced=True, window=self.window),)
        return path

    def look_ahead(self, written: Ids) -> bool:
        """Start on the step to `written` if nobody is waiting. True if it is soon there."""
        job = _reading(self.model, self.prompt + written, self.window)
        if MEMO.get(job.key) is not MISSING:
            return True
        if WORKER.backlog:
            return False
        quick, job.rank = job.cost <= jobs.cost_of(jobs.QUICK_TOKENS), Rank.AHEAD
        return WORKER.submit(job, _LOOK_AHEAD_SECONDS).done.wait(0.15 * quick)


def after_reading(model: Model, ids: Ids, window: int | None = None) -> Context:
    """The model after the last `window` of the token `ids`, as in `core.decoding.read`."""
    window = window or model.vocabulary.context
    context: Context = MEMO.get((read, model, ids, window))
    if context is MISSING:
        context = jobs.fetch(_reading(model, ids, window))
    return context


def _reading(model: Model, ids: Ids, window: int) -> Job:
    """The job that reads `ids`. If it is one step on from a kept context, it can join a batch."""
    key, before = (read, model, ids, window), MEMO.get((read, model, ids[:-1], window))
    if before is not MISSING and len(ids) <= window:
        return Job(advance, (model,), jobs.cost_of(1), key, item=(before, ids[-1]))
    cost = jobs.cost_of(prefixes.unread(model, ids[-window:]))
    return Job(read, (model, ids, window), cost, key)
