"""How a page asks for heavy work, and waits for it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, TypeVarTuple

from core.attention import Attention
from core.decoding import Context
from core.limits import MAX_SERVED_TOKENS
from core.network.model import Model
from explorer.runtime.memo import MEMO, MISSING
from explorer.runtime.schedule import Job, Rank
from explorer.runtime.worker import WORKER
from explorer.session.run import RUNNING, here, step_aside, waiting
from explorer.session.visit import Role

T = TypeVar("T")
Args = TypeVarTuple("Args")
QUICK_TOKENS = 64
RANKS = {
    Role.INSTRUCTOR: Rank.INSTRUCTOR,
    Role.VISITOR: Rank.VISITOR,
    Role.REHEARSAL: Rank.REHEARSAL,
}
_CHARS_A_TOKEN = 4
_SLOW_PASSES = 8


def cost_of(tokens: int) -> float:
    """About how many seconds one pass takes: GPT-2 small reads its weights, and then the tokens."""
    return 0.03 + 0.002 * min(tokens, MAX_SERVED_TOKENS)


def compute(function: Callable[[*Args], T], *args: *Args, slow: bool = False) -> T:
    """`function(*args)`, computed once for everyone who asks. Work of many passes is `slow`."""
    reads_text = any(isinstance(argument, Model | Attention) for argument in args)
    cost = cost_of(_tokens_in(args) if reads_text else 0) * (_SLOW_PASSES if slow else 1)
    result: T = fetch(Job(function, args, cost, (function, args)))
    return result


def _tokens_in(argument: object) -> int:
    """The length of the longest text that an argument holds."""
    match argument:
        case Attention(tokens=tokens):
            return len(tokens)
        case Context(ids=ids) | tuple([int(), *_] as ids):
            return len(ids)
        case tuple():
            return max(map(_tokens_in, argument), default=0)
        case str():
            return len(argument) // _CHARS_A_TOKEN
    return 0


def once(function: Callable[[*Args], T], *args: *Args) -> T:
    """`function(*args)` for this visitor alone, and not kept: for arguments that change."""
    result: T = fetch(Job(function, args, cost_of(0)))
    return result


def fetch(wanted: Job) -> Any:
    """The job's result, from the memo or by waiting. A newer click ends the wait, and the job."""
    if (result := MEMO.get(wanted.key)) is not MISSING:
        return result
    visit = here().visit
    job = WORKER.submit(replace(wanted, rank=RANKS[visit.role], asker=visit))
    step_aside()
    with waiting() as report:
        while not job.partial.wait(job.done, 0.1, job.progress):
            queued = f"The server is busy. Please wait: {WORKER.backlog} in the queue"
            report(RUNNING if job.started else queued, job.progress)
            job.want()
    if job.abandoned:
        return fetch(wanted)
    if job.error:
        raise job.error
    return job.result
