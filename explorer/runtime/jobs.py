"""How a page asks for heavy work, and waits for it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, TypeVarTuple

from core.attention import Attention
from explorer.runtime.memo import MEMO, MISSING
from explorer.runtime.worker import WORKER, Job, Rank
from explorer.session.run import waiting

T = TypeVar("T")
Args = TypeVarTuple("Args")
QUICK_TOKENS = 64
_CHARS_A_TOKEN = 4


def rank_for(tokens: int) -> Rank:
    """Work that reads many tokens gives way to work that reads few."""
    return Rank.QUICK if tokens <= QUICK_TOKENS else Rank.SLOW


def compute(function: Callable[[*Args], T], *args: *Args, slow: bool = False) -> T:
    """`function(*args)`, computed once for everyone who asks. Work of many passes is `slow`."""
    rank = Rank.SLOW if slow else rank_for(max(map(_tokens_in, args)))
    result: T = fetch(Job(function, args, rank, (function, args)))
    return result


def _tokens_in(argument: object) -> int:
    if isinstance(argument, Attention):
        return len(argument.tokens)
    if isinstance(argument, tuple):
        return len(argument)
    return len(argument) // _CHARS_A_TOKEN if isinstance(argument, str) else 0


def once(function: Callable[[*Args], T], *args: *Args) -> T:
    """`function(*args)` for this visitor alone, and not kept: for arguments that change."""
    result: T = fetch(Job(function, args, Rank.QUICK))
    return result


def fetch(wanted: Job) -> Any:
    """The job's result, from the memo or by waiting. A newer click ends the wait, and the job."""
    if (result := MEMO.get(wanted.key)) is not MISSING:
        return result
    job = WORKER.submit(replace(wanted))
    with waiting() as report:
        while not job.done.wait(0.1):
            queued = f"The server is busy. Please wait: {WORKER.backlog} in the queue"
            report("Running the model" if job.started else queued, job.progress)
            job.want()
    if job.abandoned:
        return fetch(wanted)
    if job.error:
        raise job.error
    return job.result
