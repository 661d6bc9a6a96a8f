"""The one thread that runs models, for all visitors.

One thread keeps torch's own threads from fighting over the cores. Urgent work does not wait for a
long job to end: it runs inside that job's next pause, between two layers.
"""

import logging
import math
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from time import monotonic
from typing import Any, TypeVar

import torch

from core.errors import BusyError, InputError
from core.pauses import listening
from explorer.runtime.memo import MEMO, Memo

T = TypeVar("T")
MAX_WAITING = 300
MAX_BATCH = 32
_LINGER_SECONDS = 0.015
_TURN_SECONDS = 0.3  # the longest that one pause lasts, so that long jobs advance under any load
_OVERDUE_SECONDS = 2.0  # after this long in the queue, a job starts whatever its rank
GRACE_SECONDS = 0.5  # long enough for a visitor's next run to ask for the same job again


class Rank(IntEnum):
    """How urgent a job is. A job of a lower rank runs first, and may interrupt a higher one."""

    QUICK = 0
    SLOW = 1
    AHEAD = 2  # nobody has asked yet
    TRAINING = 3


class _AbandonedError(Exception):
    pass


@dataclass(eq=False)
class Job:
    """`function(*args)`; or, with an item, this job's share of `function(*args, items)`."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    rank: Rank
    key: Hashable | None = None  # None: the result is not kept
    item: Any = None
    wanted_until: float = 0.0
    queued: float = field(default_factory=monotonic, init=False)
    started: bool = False
    progress: float | None = None
    result: Any = None
    error: Exception | None = None
    done: threading.Event = field(default_factory=threading.Event, init=False)

    def want(self, seconds: float = GRACE_SECONDS) -> None:
        """Keep the job alive for at least this much longer."""
        self.wanted_until = max(self.wanted_until, monotonic() + seconds)

    @property
    def abandoned(self) -> bool:
        """Whether the job was dropped because nobody wanted it any more."""
        return isinstance(self.error, _AbandonedError)


class Worker:
    """A thread with a queue of jobs. It keeps the result of each job that has a key in `memo`."""

    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self._waiting: list[Job] = []
        self._expected = 1  # jobs worth a short wait, so that they can share a batch
        self._open: dict[Hashable, Job] = {}
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="models", daemon=True).start()

    def submit(self, job: Job, seconds: float = GRACE_SECONDS) -> Job:
        """Queue a job, or join an equal one. It is dropped unless it goes on being wanted."""
        with self._changed:
            if same := self._open.get(job.key):
                same.rank, job = min(same.rank, job.rank), same
            elif len(self._waiting) >= MAX_WAITING and job.rank != Rank.TRAINING:
                raise BusyError("The server is busy. Please wait: this page will try again.")
            else:
                self._waiting.append(job)
                self._open[job if job.key is None else job.key] = job
                self._changed.notify()
            job.want(seconds)
        return job

    def call(self, function: Callable[[], T]) -> T:
        """Return `function()`, run on the worker's thread. It waits for as long as that takes."""
        job = self.submit(Job(function, (), Rank.SLOW), seconds=math.inf)
        job.done.wait()
        if job.error:
            raise job.error
        result: T = job.result
        return result

    @property
    def backlog(self) -> int:
        """How many jobs that someone is waiting for have not started."""
        return sum(job.rank < Rank.AHEAD for job in list(self._waiting))

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            self._run_next(len(Rank))

    def _run_next(self, rank: int) -> bool:
        """Run one batch that is more urgent than `rank`, if there is one."""
        batch = self._waiting and self._next_batch(rank)
        if batch:
            self._run(batch)
            self._expected = min(len(batch) + self.backlog, MAX_BATCH) if len(batch) > 1 else 1
        return bool(batch)

    def _next_batch(self, rank: int) -> list[Job]:
        with self._changed:
            # Those whose steps were just done are about to ask again: let them share a pass.
            self._changed.wait_for(lambda: len(self._waiting) >= self._expected, _LINGER_SECONDS)
            self._expected, now = 1, monotonic()
            for job in [job for job in self._waiting if job.wanted_until < now]:
                self._waiting.remove(job)
                self._finish(job, None, _AbandonedError())
            eligible = [job for job in self._waiting if job.rank < rank]
            if not eligible:
                return []
            overdue = (
                j for j in eligible if j.rank != Rank.AHEAD and now > j.queued + _OVERDUE_SECONDS
            )
            first = next(overdue, min(eligible, key=lambda job: job.rank))
            kind = first.function, first.args, first.rank
            alike = (job for job in self._waiting if (job.function, job.args, job.rank) == kind)
            batch = [first] if first.item is None else list(alike)[:MAX_BATCH]
            for job in batch:
                self._waiting.remove(job)
                job.started = True
            return batch

    def _run(self, batch: list[Job]) -> None:
        first = batch[0]

        def pause(done: float | None) -> None:
            if done is not None:
                first.progress = max(done, first.progress or 0)
            if all(job.wanted_until < monotonic() for job in batch):
                raise _AbandonedError
            end = monotonic() + _TURN_SECONDS
            while monotonic() < end and self._run_next(min(job.rank for job in batch)):
                pass

        error = None
        try:
            with listening(pause), torch.inference_mode(False):  # a paused job may have it on
                results = _results_of(batch)
            for job, result in zip(batch, results, strict=True):
                if job.key is not None:
                    self._memo.put(job.key, result)
        except Exception as raised:
            results, error = [None] * len(batch), raised
            if not isinstance(raised, InputError | _AbandonedError):
                # Nobody waits for some jobs, such as training, so nobody else would log this.
                logging.getLogger(__name__).exception("A job failed")
        with self._changed:
            for job, result in zip(batch, results, strict=True):
                self._finish(job, result, error)

    def _finish(self, job: Job, result: Any, error: Exception | None) -> None:
        del self._open[job if job.key is None else job.key]
        job.result, job.error = result, error
        job.done.set()


def _results_of(batch: list[Job]) -> list[Any]:
    """Call the batch's function once, and return one result for each job."""
    first = batch[0]
    if first.item is None:
        return [first.function(*first.args)]
    results = list(first.function(*first.args, [job.item for job in batch]))
    if len(results) != len(batch):
        raise ValueError(f"A batch of {len(batch)} jobs gave {len(results)} results.")
    return results


WORKER = Worker(MEMO)
"""The server's only worker. Some devices kill the process if two threads use them."""
