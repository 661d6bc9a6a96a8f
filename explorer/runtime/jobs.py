"""How a page asks for heavy work, and what its visitor sees meanwhile."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from time import monotonic
from typing import Any, TypeVar, TypeVarTuple

from core.attention import Attention
from explorer.runtime.memo import MEMO, MISSING
from explorer.runtime.worker import WORKER as WORKER
from explorer.runtime.worker import Job, Rank
from explorer.session import state
from explorer.ui import component as ui

T = TypeVar("T")
Args = TypeVarTuple("Args")
_QUICK_TOKENS = 64
_CHARS_A_TOKEN = 4
_PATIENCE_SECONDS = 0.4


def rank_for(tokens: int) -> Rank:
    """Work that reads many tokens gives way to work that reads few."""
    return Rank.QUICK if tokens <= _QUICK_TOKENS else Rank.SLOW


def compute(function: Callable[[*Args], T], *args: *Args, slow: bool = False) -> T:
    """`function(*args)`, computed once for everyone who asks. Work of many passes is `slow`."""
    rank = Rank.SLOW if slow else rank_for(max(map(_tokens_in, args)))
    result: T = fetch(Job(function, args, rank, (function, args)))
    return result


def _tokens_in(argument: object) -> int:
    if isinstance(argument, Attention):
        return len(argument.tokens)
    return len(argument) // _CHARS_A_TOKEN if isinstance(argument, str) else 0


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
