"""Training runs in the background: a few at once, in the worker's spare time, while watched."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.corpus import Corpus
from core.errors import InputError
from core.pauses import pause
from core.training import MAX_STEPS, Recipe, Run
from explorer.runtime import jobs
from explorer.runtime.worker import WORKER, Job, Rank

MAX_RUNNING = 4
STRETCH = 600  # the steps that one press of Start takes
_SLICE_SECONDS = 0.2

_running: set["Training"] = set()
_lock = threading.Lock()


@dataclass(eq=False)
class Training:
    """A visitor's run. Only the worker's thread changes the run itself."""

    run: Run
    is_watched: Callable[[], bool]
    goal: int = 0

    @property
    def running(self) -> bool:
        return self in _running

    def start(self, steps: int = STRETCH) -> None:
        with _lock:
            if not self.running and len(_running) >= MAX_RUNNING:
                raise InputError(
                    f"{MAX_RUNNING} others are training now, the most that this server runs at "
                    "once. Please wait a few seconds, then press the button again."
                )
            self.goal = min(self.run.steps + steps, MAX_STEPS)
            if not self.running:
                _running.add(self)
                self._queue_slice()

    def pause(self) -> None:
        self.goal = 0

    def _queue_slice(self) -> None:
        WORKER.submit(Job(self._slice, (), Rank.TRAINING), seconds=float("inf"))

    def _wanted(self) -> bool:
        return self.run.steps < self.goal and not self.run.finished and self.is_watched()

    def _slice(self) -> None:
        """Train for a moment, then go to the back of the queue, so that runs take turns."""
        try:
            end = monotonic() + _SLICE_SECONDS
            while self._wanted() and monotonic() < end:
                self.run.step()
                pause()
            if not self._wanted() and not self.run.trouble:
                self.run.report()
        except Exception:
            self.run.trouble = "Training failed. Press Reset to start again."
            raise
        finally:
            with _lock:
                if self._wanted():
                    self._queue_slice()
                else:
                    _running.discard(self)


def current(twins: bool) -> Training | None:
    found: Training | None = st.session_state.get(f"training-{twins}")
    return found


def training(corpus: Corpus, recipe: Recipe, twins: bool, afresh: bool = False) -> Training:
    """This visitor's run for these settings. Other settings replace it."""
    found = current(twins)
    if found and not afresh and found.run.recipe == recipe and found.run.corpus.equals(corpus):
        return found
    if found:
        found.pause()
    context = get_script_run_ctx()
    session = context.session_id if context else ""
    run = jobs.once(Run, corpus, recipe, twins)
    st.session_state[f"training-{twins}"] = made = Training(
        run, lambda: bool(runtime.get_instance().is_active_session(session))
    )
    return made
