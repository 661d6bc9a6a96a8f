import threading

import numpy as np
import pytest
import torch

from core.errors import BusyError, InputError
from core.pauses import pause
from explorer.runtime.memo import MISSING, Memo
from explorer.runtime.worker import MAX_WAITING, Job, Rank, Worker


@pytest.fixture
def worker():
    return Worker(Memo(10**6))


def occupy(worker, rank=Rank.QUICK, seconds=30):
    """Keep the worker in a job that pauses over and over, until the event is set."""
    started, release = threading.Event(), threading.Event()

    def work():
        started.set()
        while not release.wait(0.005):
            pause()

    job = worker.submit(Job(work, (), rank), seconds)
    assert started.wait(10)
    return job, release


def result(job):
    assert job.done.wait(10)
    return job.result


def test_equal_requests_are_computed_once(worker):
    _, release = occupy(worker)
    calls = []
    jobs = [worker.submit(Job(calls.append, (1,), Rank.QUICK, "same"), 30) for _ in range(5)]
    release.set()
    assert [result(job) for job in jobs] == [None] * 5 and calls == [1]


def test_waiting_steps_share_a_batch_and_get_their_own_result(worker):
    def double(items):
        return [(2 * item, len(items)) for item in items]

    _, release = occupy(worker)
    jobs = [worker.submit(Job(double, (), Rank.QUICK, n, item=n), 30) for n in range(4)]
    release.set()
    assert [result(job) for job in jobs] == [(0, 4), (2, 4), (4, 4), (6, 4)]


@pytest.mark.parametrize("rank", [Rank.SLOW, Rank.AHEAD, Rank.TRAINING])
def test_quick_work_runs_inside_a_longer_job(worker, rank):
    long, release = occupy(worker, rank)
    assert result(worker.submit(Job(sum, ([1, 2],), Rank.QUICK), 30)) == 3
    assert not long.done.is_set()
    release.set()


def test_work_that_nobody_waits_for_is_dropped(worker):
    running, _ = occupy(worker)
    queued = worker.submit(Job(int, (), Rank.SLOW), 30)
    queued.wanted_until = running.wanted_until = 0
    result(running), result(queued)
    assert running.abandoned and queued.abandoned


def test_an_error_reaches_its_own_job_only(worker):
    failing, fine = (worker.submit(Job(int, (text,), Rank.QUICK), 30) for text in ("x", "7"))
    assert result(failing) is None and result(fine) == 7 and isinstance(failing.error, ValueError)


@pytest.mark.parametrize("returned", [[], [1, 2], None])
def test_a_batch_with_the_wrong_count_of_results_fails_alone(worker, returned):
    job = worker.submit(Job(lambda _: returned, (), Rank.QUICK, "key", item=1), 30)
    assert result(job) is None and job.error
    assert result(worker.submit(Job(int, ("7",), Rank.QUICK, "key"), 30)) == 7


def test_a_fault_is_logged_though_nobody_waits_and_bad_input_is_not(worker, caplog):
    def fail(error):
        raise error

    for error in InputError("too long"), KeyError("a fault"):
        result(worker.submit(Job(fail, (error,), Rank.TRAINING), 30))
    assert "a fault" in caplog.text and "too long" not in caplog.text


def test_past_capacity_a_visitor_is_told_to_wait(worker):
    _, release = occupy(worker)
    for n in range(MAX_WAITING):
        worker.submit(Job(int, (n,), Rank.QUICK), 30)
    with pytest.raises(BusyError, match="wait"):
        worker.submit(Job(int, (), Rank.QUICK))
    release.set()


def test_the_memo_is_bounded_in_bytes_and_counts_shared_memory_once():
    memo, shared = Memo(10**6), torch.zeros(100_000)
    for n in range(20):
        memo.put(n, shared[n:])
    assert memo.get(0) is not MISSING and 400_000 < memo.bytes < 450_000
    for n in range(20, 40):
        memo.put(n, np.zeros(200_000, np.uint8))
        assert memo.bytes <= 10**6
    assert memo.get(0) is MISSING and memo.get(39) is not MISSING
    memo.clear()
    assert memo.bytes == 0
