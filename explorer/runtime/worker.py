"""The one thread that runs models, for all visitors.

One thread keeps torch's own threads from fighting over the cores. Short or urgent work does not
wait for a long job to end: it runs inside that job's next pause, between two layers.
"""

import logging
import math
import threading
from collections.abc import Callable, Hashable
from time import monotonic
from typing import Any, TypeVar

import torch

from core.errors import BusyError, InputError
from core.network import keeper
from core.pauses import listening
from explorer.runtime import memory
from explorer.runtime.keeper import MemoKeeper
from explorer.runtime.memo import MEMO, Memo
from explorer.runtime.schedule import GRACE_SECONDS, AbandonedError, Job, Rank, Turns

T = TypeVar("T")
MAX_WAITING = 300
MAX_BATCH = 32
_LINGER_SECONDS = 0.015
_LARGE_SECONDS = 1.0  # a job that took this long has probably freed much memory
_TURN_SECONDS = 0.3  # the longest that one pause lasts, so that long jobs advance under any load


class Worker:
    """A thread with a queue of jobs. It keeps the result of each job that has a key in `memo`."""

    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self._waiting: list[Job] = []
        self._expected = 1  # jobs worth a short wait, so that they can share a batch
        self._open: dict[Hashable, Job] = {}
        self._turns = Turns()
        self._cores = torch.get_num_threads()
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="models", daemon=True).start()

    def submit(self, job: Job, seconds: float = GRACE_SECONDS) -> Job:
        """Queue a job, or join an equal one. It is dropped unless it goes on being wanted."""
        with self._changed:
            if same := self._open.get(job.key):
                same.rank, job = min(same.rank, job.rank), same
            elif len(self._waiting) >= MAX_WAITING and job.rank in (Rank.VISITOR, Rank.AHEAD):
                raise BusyError("The server is busy. Please wait: this page will try again.")
            else:
                self._waiting.append(job)
                self._open[job if job.key is None else job.key] = job
                self._changed.notify()
            job.want(seconds)
        return job

    def call(self, function: Callable[[], T]) -> T:
        """Return `function()`, run on the worker's thread. It waits for as long as that takes."""
        job = self.submit(Job(function, (), cost=1.0), seconds=math.inf)
        job.done.wait()
        if job.error:
            raise job.error
        result: T = job.result
        return result

    @property
    def backlog(self) -> int:
        """How many jobs that someone is waiting for have not started."""
        return sum(job.is_awaited for job in list(self._waiting))

    @property
    def is_busy(self) -> bool:
        """Whether someone is waiting for a job, be it queued or running."""
        with self._changed:
            return any(job.is_awaited for job in self._open.values())

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
            self._run_next(None)

    def _run_next(self, paused: Job | None) -> bool:
        """Run one batch, if there is one that may interrupt the job that is `paused`."""
        batch = self._waiting and self._next_batch(paused)
        if batch:
            self._use_cores_for(batch[0])
            self._run(batch)
            self._use_cores_for(paused)
            self._expected = min(len(batch) + self.backlog, MAX_BATCH) if len(batch) > 1 else 1
        return bool(batch)

    def _use_cores_for(self, job: Job | None) -> None:
        cores = 1 if job and job.one_core else self._cores
        if cores != torch.get_num_threads():
            torch.set_num_threads(cores)

    def _next_batch(self, paused: Job | None) -> list[Job]:
        with self._changed:
            # Those whose steps were just done are about to ask again: let them share a pass.
            self._changed.wait_for(lambda: len(self._waiting) >= self._expected, _LINGER_SECONDS)
            self._expected, now = 1, monotonic()
            for job in [job for job in self._waiting if job.wanted_until < now]:
                self._waiting.remove(job)
                self._finish(job, None, AbandonedError())
            eligible = [job for job in self._waiting if not paused or job.interrupts(paused)]
            if not eligible:
                return []
            batch = [first := self._turns.next_of(eligible, now)]
            if first.item is not None:
                others = [job for job in eligible if job is not first and job.shares_a_batch(first)]
                batch += others[: MAX_BATCH - 1]
            for job in batch:
                self._waiting.remove(job)
                job.started = True
            return batch

    def _run(self, batch: list[Job]) -> None:
        first, resumed = batch[0], monotonic()

        def count_time() -> None:
            share = (monotonic() - resumed) / len(batch)
            for job in batch:
                job.spent += share

        def pause(done: float | None) -> None:
            nonlocal resumed
            if done is not None:
                first.progress = max(done, first.progress or 0)
            if all(job.wanted_until < monotonic() for job in batch):
                raise AbandonedError
            count_time()
            end = monotonic() + _TURN_SECONDS
            # A rehearsal takes no turn of its own, until a visitor asks for the same job.
            while (monotonic() < end or first.rank == Rank.REHEARSAL) and self._run_next(first):
                pass
            resumed = monotonic()

        error = None
        try:
            # A paused job may have inference mode on.
            with listening(pause, first.partial.receive), torch.inference_mode(False):
                results = _results_of(batch)
            for job, result in zip(batch, results, strict=True):
                if job.key is not None:
                    self._memo.put(job.key, result)
        except Exception as raised:
            results, error = [None] * len(batch), raised
            if isinstance(raised, AbandonedError):
                raised.__traceback__ = None  # its frames hold the pass's tensors
            elif not isinstance(raised, InputError):
                # Nobody waits for some jobs, such as training, so nobody else would log this.
                logging.getLogger(__name__).exception("A job failed")
        count_time()
        with self._changed:
            for job, result in zip(batch, results, strict=True):
                self._turns.charge(job, monotonic())
                self._finish(job, result, error)
        if first.spent > _LARGE_SECONDS:
            memory.release()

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
keeper.current = MemoKeeper(MEMO)
