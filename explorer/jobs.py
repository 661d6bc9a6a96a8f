"""How a page asks for heavy work, and what its visitor sees meanwhile."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from time import monotonic
from typing import Any, TypeVar, TypeVarTuple

from explorer import state, ui
from explorer.memo import MEMO, MISSING
from explorer.worker import Job, Rank, Worker

T = TypeVar("T")
Args = TypeVarTuple("Args")
QUICK_CHARS = 300
_PATIENCE_SECONDS = 0.4
WORKER = Worker(MEMO)


def compute(function: Callable[[*Args], T], *args: *Args, slow: bool = False) -> T:
    """`function(*args)`, computed once for everyone who asks. Long texts give way to short ones."""
    slow = slow or any(isinstance(arg, str) and len(arg) > QUICK_CHARS for arg in args)
    result: T = fetch(Job(function, args, Rank.SLOW if slow else Rank.QUICK, (function, args)))
    return result


def once(function: Callable[[*Args], T], *args: *Args) -> T:
    """`function(*args)` for this visitor alone, and not kept: for arguments that change."""
    result: T = fetch(Job(function, args, Rank.QUICK))
    return result


def fetch(wanted: Job) -> Any:
    """The job's result, from the memo or by waiting. A newer click ends the wait, and the job."""
    if (result := MEMO.get(wanted.key)) is not MISSING:
        return result
    job, start = WORKER.submit(replace(wanted)), monotonic()
    while not job.done.wait(0.1):
        state.visit()
        job.want()
        if monotonic() - start > _PATIENCE_SECONDS:
            waiting = f"The server is busy. Please wait: {WORKER.backlog} in the queue"
            ui.working("Running the model" if job.started else waiting, job.progress)
    if monotonic() - start > _PATIENCE_SECONDS:
        ui.done_working()
    if job.abandoned:
        return fetch(wanted)
    if job.error:
        raise job.error
    return job.result


def ahead(frames: Callable[[], ui.Frames]) -> None:
    """Offer what likely actions would show, for as long as nobody waits for the worker."""
    ui.offer(lambda: takewhile(lambda _: not WORKER.backlog, frames()))
