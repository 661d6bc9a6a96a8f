"""Jobs, and the order in which they run: by rank, then the shortest, and fairly among visitors."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from time import monotonic
from typing import Any
from weakref import WeakKeyDictionary

from explorer.runtime.partial import Partial

GRACE_SECONDS = 0.5  # long enough for a visitor's next run to ask for the same job again
_PATIENCE_SECONDS = 2.0  # a job that has waited this long counts as half as long
_HALF_LIFE_SECONDS = 10.0  # of the time that a visitor's earlier jobs took
_OVERRUN_SECONDS = 0.5  # on a crowded server, even one decoding step may be this late
_MUCH_SHORTER = 2  # times: only such a job interrupts another, so few are ever paused at once


class Rank(IntEnum):
    """Whom a job is for. A job of a lower rank runs first, and interrupts one of a higher rank."""

    INSTRUCTOR = 0
    VISITOR = 1
    AHEAD = 2  # nobody has asked yet
    TRAINING = 3
    REHEARSAL = 4


class AbandonedError(Exception):
    """Ends a job that nobody wants any more."""


@dataclass(eq=False)
class Job:
    """`function(*args)`; or, with an item, this job's share of `function(*args, items)`."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    cost: float  # the seconds that it is expected to take
    key: Hashable | None = None  # None: the result is not kept
    item: Any = None
    rank: Rank = Rank.VISITOR
    asker: object = None  # the visit whose share of the worker it uses
    one_core: bool = False  # its tensors are so small that sharing them out would be slower
    wanted_until: float = 0.0
    queued: float = field(default_factory=monotonic, init=False)
    started: bool = False
    spent: float = 0.0  # seconds, without those of the jobs that interrupted it
    progress: float | None = None
    partial: Partial = field(default_factory=Partial, init=False)
    result: Any = None
    error: Exception | None = None
    done: threading.Event = field(default_factory=threading.Event, init=False)

    def want(self, seconds: float = GRACE_SECONDS) -> None:
        """Keep the job alive for at least this much longer."""
        self.wanted_until = max(self.wanted_until, monotonic() + seconds)

    @property
    def abandoned(self) -> bool:
        """Whether the job was dropped because nobody wanted it any more."""
        return isinstance(self.error, AbandonedError)

    @property
    def is_awaited(self) -> bool:
        """Whether a page cannot be drawn until it is done."""
        return self.rank <= Rank.VISITOR

    def interrupts(self, running: "Job") -> bool:
        """Whether it runs in the other's next pause. An estimate that proves too low is raised."""
        if self.rank != running.rank:
            return self.rank < running.rank
        length = max(running.cost, running.spent - _OVERRUN_SECONDS)
        return self.is_awaited and _MUCH_SHORTER * self.cost < length

    def shares_a_batch(self, first: "Job") -> bool:
        """Whether one call can do both, at little more than the cost of the first."""
        alike = (self.function, self.args, self.cost) == (first.function, first.args, first.cost)
        return alike and (self.is_awaited or self.rank == first.rank)


class Turns:
    """Whose turn it is. Those who have just had much of the worker's time wait for the others."""

    def __init__(self) -> None:
        self._used: WeakKeyDictionary[object, tuple[float, float]] = WeakKeyDictionary()

    def charge(self, job: Job, now: float) -> None:
        """Count the time that a job took against its visitor."""
        if job.asker is not None:
            self._used[job.asker] = self._recent_seconds(job.asker, now) + job.spent, now

    def next_of(self, jobs: Sequence[Job], now: float) -> Job:
        """The job to start. Waiting moves a long job, or training, forward: none waits for ever."""

        def place(job: Job) -> tuple[Rank, float]:
            waited = (now - job.queued) / _PATIENCE_SECONDS
            rank = Rank.VISITOR if job.rank == Rank.TRAINING and waited > 1 else job.rank
            return rank, (job.cost + self._recent_seconds(job.asker, now)) / (1 + waited)

        return min(jobs, key=place)

    def _recent_seconds(self, asker: object, now: float) -> float:
        seconds, since = (0.0, now) if asker is None else self._used.get(asker, (0.0, now))
        return float(seconds * 0.5 ** ((now - since) / _HALF_LIFE_SECONDS))
