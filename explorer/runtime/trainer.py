"""Training in the worker's spare time. Equal runs are one run, whoever asks.

A run is deterministic, so a number of steps names a model. A run leaves checkpoints on its way,
which never change, and pages show those. So each visitor can be at a step of their own: one who
comes late is shown the same checkpoints in turn, and one who pauses stops nobody else.
"""

import math
import threading
from collections.abc import Callable
from dataclasses import astuple, dataclass
from hashlib import sha256
from time import monotonic
from weakref import WeakKeyDictionary, WeakSet

from core.corpus import Corpus
from core.pauses import pause
from core.training import REPORTED_STEPS, Recipe, Run
from explorer.runtime import jobs
from explorer.runtime.memo import MISSING, Memo
from explorer.runtime.schedule import Job, Rank
from explorer.runtime.worker import WORKER
from explorer.session.run import here, is_watched, step_aside

MAX_RUNNING = 2
REPLAYED_STEPS_A_SECOND = 60.0
_SLICE_SECONDS = 0.2
_SMALL_STEP = 10**7  # context × parameters. The default twins are below this
_WATCHING_SECONDS = 5.0
_ONE_STEP_SECONDS = 0.6  # with its report. That is worth a wait, which saves a redraw

_checkpoints = Memo(100 * 10**6)  # by fingerprint and step
_trainings: list["_Training"] = []
_watching: WeakKeyDictionary["Viewer", float] = WeakKeyDictionary()  # when each last looked
_lock = threading.Lock()


@dataclass(frozen=True)
class Progress:
    """Where a run stands, for one visitor."""

    run: Run  # its latest checkpoint
    wanted: int  # steps
    taken: int
    place: int = 0  # in the queue, from 1, while it waits for other runs
    audience: int = 1  # the visitors who are watching a run

    @property
    def busy(self) -> bool:
        return self.run.steps < self.wanted and not self.run.trouble


def fingerprint(corpus: Corpus, recipe: Recipe, twins: bool) -> str:
    """A short name for all that decides a run, apart from its number of steps."""
    return sha256(repr((corpus.digest, astuple(recipe), twins)).encode()).hexdigest()[:10]


def _checkpoint(name: str, most_steps: float) -> Run | None:
    kept = [steps for of, steps in _checkpoints.listed() if of == name and steps <= most_steps]
    found: Run = _checkpoints.get((name, max(kept, default=0)))
    return None if found is MISSING else found


class Viewer:
    """One visitor's place in the run that they follow."""

    def __init__(self) -> None:
        self.name, self.goal, self.rank = "", 0, Rank.VISITOR
        self.is_there: Callable[[], bool] = lambda: False
        self.reached: Run | None = None  # the furthest checkpoint up to the goal
        self.arrived = threading.Event()
        self._shown = 0
        self._replay: tuple[int, float] | None = None  # from which step, and since when
        self._training: _Training | None = None

    def follow(
        self, corpus: Corpus, recipe: Recipe, twins: bool, steps: int, started: bool
    ) -> Progress:
        """Bring a run to `steps`. If the visitor has just `started` it, they see every stage."""
        name, rank = fingerprint(corpus, recipe, twins), jobs.RANKS[here().visit.role]
        here().is_personal = True
        saved = _checkpoint(name, steps)
        if saved is None:
            _checkpoints.put((name, 0), saved := jobs.compute(Run, corpus, recipe, twins))
        with _lock:
            own = self.reached if self.name == name and self.goal <= steps else None
            self.reached = reached = own if own and saved.steps <= own.steps <= steps else saved
            if self.name != name or self._shown > steps:
                self._shown, self._replay = 0, None
            if started and rank != Rank.REHEARSAL:
                self._replay = self._shown, monotonic()
            self.name, self.goal, self.rank, self.is_there = name, steps, rank, is_watched()
            self._join(reached)
        if steps - reached.steps == 1 and not WORKER.backlog:
            step_aside()
            self.arrived.wait(_ONE_STEP_SECONDS)
        return self._progress(self.reached)

    def pause(self) -> int:
        """Go no further. Returns the step at which this visitor comes to rest."""
        with _lock:
            is_live = self.reached is not None and self._shown == self.reached.steps
            step = self._training.begun if self._training and is_live else self._shown
            self.goal = min(self.goal, step)
            return self.goal

    def _join(self, reached: Run) -> None:
        """Take a seat at a training that will pass the goal, or start one from `reached`."""
        if self._training:
            self._training.viewers.discard(self)
        self._training = None
        if reached.steps == self.goal or reached.trouble:
            return
        self.arrived.clear()
        own = (training for training in _trainings if training.name == self.name)
        self._training = next((t for t in own if reached.steps <= t.begun <= self.goal), None)
        if self._training is None:
            _trainings.append(started := _Training(self.name, reached))
            self._training = started
        self._training.viewers.add(self)
        _schedule()

    def _progress(self, reached: Run) -> Progress:
        shown, place, taken = reached, 0, reached.steps
        first, since = self._replay or (math.inf, 0.0)
        due = first + REPLAYED_STEPS_A_SECOND * (monotonic() - since)
        with _lock:
            if due < reached.steps:
                shown = _checkpoint(self.name, due) or reached
                taken = shown.steps
            elif self._training in _trainings and not reached.trouble:
                place = max(0, _trainings.index(self._training) + 1 - MAX_RUNNING)
                taken = min(self._training.begun, self.goal)
            self._shown = shown.steps
            if shown.steps == self.goal:
                self._replay = None
            _watching[self] = monotonic()
            audience = sum(seen > monotonic() - _WATCHING_SECONDS for seen in _watching.values())
        return Progress(shown, self.goal, taken, place, audience)


class _Training:
    """A run on its way to its viewers' goals. Only the worker's thread touches the run itself."""

    def __init__(self, name: str, start: Run) -> None:
        self.name, self.viewers = name, WeakSet[Viewer]()
        self.begun = start.steps  # the steps taken, and the one that is under way
        self.job: Job | None = None
        self._saved = self._run = start
        self.work_a_step = start.recipe.context * sum(one.parameters for one in start.learners)

    def goals(self) -> list[int]:
        """Those not yet reached, of the viewers who are still there."""
        ahead = (viewer for viewer in self.viewers if viewer.goal > self._saved.steps)
        return [] if self._saved.trouble else [v.goal for v in ahead if v.is_there()]

    def place(self) -> tuple[Rank, int]:
        """The instructor's run goes first, and then the run with the least work left."""
        rank = min((viewer.rank for viewer in self.viewers), default=Rank.REHEARSAL)
        return rank, self.work_a_step * (min(self.goals(), default=0) - self.begun)

    def take_turn(self) -> None:
        """Train for a moment, then go to the back of the worker's queue."""
        try:
            end = monotonic() + _SLICE_SECONDS
            while monotonic() < end and self._advance():
                pause()
        except Exception:
            failed = self._saved.copy()
            failed.trouble = "Training failed. Press Reset to start again."
            self._hand_out(failed)
            raise  # the worker logs it
        finally:
            with _lock:
                self.job = None
                _schedule()

    def _advance(self) -> bool:
        """Save a checkpoint if one is due, or else take a step. False if there is nothing to do."""
        run = self._run
        with _lock:
            goals = self.goals()
            is_shown = run.steps in REPORTED_STEPS or run.steps in goals or run.trouble
            is_due = is_shown and run.steps > self._saved.steps
            if not is_due:
                if max(goals, default=0) <= run.steps:
                    return False
                self.begun += 1
        if is_due:
            if not run.trouble:
                run.report()
            _checkpoints.put((self.name, run.steps), saved := run.copy())
            self._hand_out(saved)
        else:
            self._run = run.copy() if run is self._saved else run
            self._run.step()
        return True

    def _hand_out(self, checkpoint: Run) -> None:
        with _lock:
            self._saved = checkpoint
            for viewer in self.viewers:
                if checkpoint.steps <= viewer.goal:
                    viewer.reached = checkpoint
                    viewer.arrived.set()


def _schedule() -> None:
    """Put the trainings in order, and give the first few a turn on the worker."""
    _trainings[:] = sorted(filter(_Training.goals, _trainings), key=_Training.place)
    for training in _trainings[:MAX_RUNNING]:
        rank = max(Rank.TRAINING, training.place()[0])
        if training.job is None:
            is_small = training.work_a_step < _SMALL_STEP
            turn = Job(training.take_turn, (), _SLICE_SECONDS, rank=rank, one_core=is_small)
            training.job = WORKER.submit(turn, math.inf)
        training.job.rank = rank
