"""Training runs in the background: a few at once, in the worker's spare time, while watched.

A run is deterministic, so a number of steps names a model. A page says which number it wants,
and the run is brought there. A run that has been dropped is simply trained again.
"""

import threading
from collections.abc import Callable
from dataclasses import astuple
from hashlib import sha256
from time import monotonic

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.corpus import Corpus
from core.pauses import pause
from core.training import Recipe, Run
from explorer.runtime import jobs
from explorer.runtime.schedule import Job, Rank
from explorer.runtime.worker import WORKER

MAX_RUNNING = 4
_RUNS_KEPT = 4  # for each visitor
_SLICE_SECONDS = 0.2

_running: set["Training"] = set()
_lock = threading.Lock()


class Training:
    """A run on its way to a number of steps. Only the worker's thread changes the run itself."""

    def __init__(self, run: Run, is_watched: Callable[[], bool]) -> None:
        self.run, self._is_watched = run, is_watched
        self.begun = 0  # the steps taken, and the one that is under way
        self.resting = threading.Event()
        self.resting.set()
        self._goal = 0

    def bring_to(self, steps: int) -> None:
        """Train up to `steps`. While MAX_RUNNING others train, nothing happens: ask again later."""
        with _lock:
            self._goal = steps
            if self not in _running and self._has_work() and len(_running) < MAX_RUNNING:
                _running.add(self)
                self.resting.clear()
                self._queue_slice()

    def stop(self) -> int:
        """Begin no further step. Returns the number of steps at which the run comes to rest."""
        with _lock:
            self._goal = self.begun
            return self.begun

    def _queue_slice(self) -> None:
        WORKER.submit(Job(self._slice, (), _SLICE_SECONDS, rank=Rank.TRAINING), float("inf"))

    def _has_work(self) -> bool:
        return self.begun < self._goal and not self.run.finished and self._is_watched()

    def _begin_step(self) -> bool:
        with _lock:
            if not self._has_work():
                return False
            self.begun += 1
            return True

    def _slice(self) -> None:
        """Train for a moment, then go to the back of the queue, so that runs take turns."""
        try:
            end = monotonic() + _SLICE_SECONDS
            while monotonic() < end and self._begin_step():
                self.run.step()
                pause()
            if not self._has_work() and not self.run.trouble:
                self.run.report()
        except Exception:
            self.run.trouble = "Training failed. Press Reset to start again."
            raise  # the worker logs it
        finally:
            with _lock:
                reported = self.run.learners[-1].reports[-1].step == self.begun
                if self._has_work() or not (reported or self.run.trouble):
                    self._queue_slice()
                else:
                    _running.discard(self)
                    self.resting.set()


def fingerprint(corpus: Corpus, recipe: Recipe, twins: bool) -> str:
    """A short name for all that decides a run, apart from its number of steps."""
    return sha256(repr((corpus.digest, astuple(recipe), twins)).encode()).hexdigest()[:10]


def find(
    kept: dict[str, Training], corpus: Corpus, recipe: Recipe, twins: bool, steps: int
) -> Training:
    """A run that can be brought to `steps`: from those that are `kept` for a visitor, or a new one.

    The visitor's other runs stop, and the oldest are dropped.
    """
    name = fingerprint(corpus, recipe, twins)
    found = kept.get(name)
    if found is None or found.begun > steps:
        found = Training(jobs.once(Run, corpus, recipe, twins), _visitor_is_there())
    for other in list(kept.values()):
        if other is not found:
            other.stop()
    kept.pop(name, None)
    kept[name] = found  # the newest comes last
    for old in list(kept)[:-_RUNS_KEPT]:
        kept.pop(old, None)
    return found


def _visitor_is_there() -> Callable[[], bool]:
    server, context = runtime.get_instance(), get_script_run_ctx()
    assert context
    session = context.session_id
    return lambda: bool(server.is_active_session(session))
