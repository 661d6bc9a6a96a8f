"""Decoding for visitors: each step is computed once, batched with others', and often in advance."""

from dataclasses import dataclass, replace

from core.branches import MAX_STEPS, Entry, Move, Path, ids_of
from core.chat import extend
from core.decoding import Context, advance, read
from core.network.model import Model
from core.sampling import Draw, Sampler
from core.text.tokens import Ids
from explorer.runtime import jobs
from explorer.runtime.memo import MEMO, MISSING, Memo
from explorer.runtime.schedule import Job, Rank
from explorer.runtime.worker import WORKER
from explorer.session.run import waiting

_WORTH_STEPPING = 3  # further than this from a cached context, one pass is quicker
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
        """The model after the prompt and `written`, from the longest start that is still cached."""
        known = len(written)
        while known and MEMO.get((self, written[:known])) is MISSING:
            known -= 1
        if len(written) - known > _WORTH_STEPPING:
            known = len(written)
        ids = self.prompt + written[:known]
        cost = jobs.cost_of(len(ids))
        first = Job(read, (self.model, ids, self.window), cost, (self, written[:known]))
        context: Context = jobs.fetch(first)
        for length in range(known + 1, len(written) + 1):
            context = jobs.fetch(self._step(context, written[:length]))
        return context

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
        if MEMO.get((self, written)) is not MISSING:
            return True
        if WORKER.backlog:
            return False
        job = self._step(self.context(written[:-1]), written)
        quick, job.rank = job.cost <= jobs.cost_of(jobs.QUICK_TOKENS), Rank.AHEAD
        return WORKER.submit(job, _LOOK_AHEAD_SECONDS).done.wait(0.15 * quick)

    def _step(self, context: Context, written: Ids) -> Job:
        cost = jobs.cost_of(self.window if len(context.ids) >= self.window else 1)
        return Job(advance, (self.model,), cost, (self, written), item=(context, written[-1]))


def after_reading(model: Model, ids: Ids) -> Context:
    """The model after `ids`, which fit its context, carrying on from their longest cached start."""

    def key(length: int) -> tuple[object, ...]:
        return after_reading, model, ids[:length]

    # A token costs about three times as much to add to a cache as to read in one long pass.
    most_new = max(len(ids) // 3, jobs.QUICK_TOKENS)
    for known in range(len(ids), max(len(ids) - most_new - 1, 0), -1):
        context: Context = MEMO.get(key(known))
        if context is not MISSING:
            break
    else:
        known = 0
    new, cost = ids[known:], jobs.cost_of(len(ids) - known)
    if not known:
        context = jobs.fetch(Job(read, (model, ids), cost, key(len(ids))))
    elif len(new) == 1:
        context = jobs.fetch(Job(advance, (model,), cost, key(len(ids)), item=(context, new[0])))
    elif new:
        context = jobs.fetch(Job(extend, (model, context, new), cost, key(len(ids))))
    return context
