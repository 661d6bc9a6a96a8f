import threading
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.errors import BusyError, InputError
from core.pauses import pause
from explorer.runtime.memo import MISSING, Memo
from explorer.runtime.schedule import Job, Rank, Turns
from explorer.runtime.worker import MAX_WAITING, Worker

QUICK, LONG = 0.05, 2.0  # seconds


@pytest.fixture
def worker():
    return Worker(Memo(10**6))


def occupy(worker, cost=QUICK, rank=Rank.INSTRUCTOR):
    """Keep the worker in a job that pauses over and over, until the event is set."""
    started, release = threading.Event(), threading.Event()

    def work():
        started.set()
        while not release.wait(0.005):
            pause()

    job = worker.submit(Job(work, (), cost, rank=rank), 300)
    assert started.wait(10)
    return job, release


def result(job):
    assert job.done.wait(10)
    return job.result


def test_equal_requests_are_computed_once(worker):
    _, release = occupy(worker)
    calls = []
    jobs = [worker.submit(Job(calls.append, (1,), QUICK, "same"), 30) for _ in range(5)]
    release.set()
    assert [result(job) for job in jobs] == [None] * 5 and calls == [1]


def test_waiting_steps_share_a_batch_and_get_their_own_result(worker):
    def double(items):
        return [(2 * item, len(items)) for item in items]

    _, release = occupy(worker)
    jobs = [worker.submit(Job(double, (), QUICK, n, item=n), 30) for n in range(4)]
    release.set()
    assert [result(job) for job in jobs] == [(0, 4), (2, 4), (4, 4), (6, 4)]


@pytest.mark.parametrize(
    ("running", "urgent"),
    [
        ((LONG, Rank.VISITOR), (QUICK, Rank.VISITOR)),
        ((LONG, Rank.VISITOR), (LONG / 4, Rank.VISITOR)),  # a short text's experiment
        ((QUICK, Rank.VISITOR), (QUICK, Rank.VISITOR)),  # the first has outrun its estimate
        ((QUICK, Rank.VISITOR), (LONG, Rank.INSTRUCTOR)),
        ((QUICK, Rank.AHEAD), (LONG, Rank.VISITOR)),
        ((QUICK, Rank.TRAINING), (LONG, Rank.VISITOR)),
        ((QUICK, Rank.REHEARSAL), (LONG, Rank.TRAINING)),
    ],
)
def test_shorter_or_more_urgent_work_runs_inside_a_job(worker, running, urgent):
    long, release = occupy(worker, *running)
    cost, rank = urgent
    assert result(worker.submit(Job(sum, ([1, 2],), cost, rank=rank), 30)) == 3
    assert not long.done.is_set()
    release.set()


def test_the_instructor_goes_first_then_the_shortest_and_a_rehearsal_last(worker):
    _, release = occupy(worker, cost=1e6)  # no other job's rank lets it interrupt
    order = []
    queue = [
        (0.01, Rank.REHEARSAL),
        (900, Rank.VISITOR),
        (11, Rank.VISITOR),
        (1e6, Rank.INSTRUCTOR),
    ]
    jobs = [worker.submit(Job(order.append, (n,), n, rank=rank), 30) for n, rank in queue]
    release.set()
    [result(job) for job in jobs]
    assert order == [1e6, 11, 900, 0.01]


def test_a_visitor_who_has_just_had_the_worker_waits_for_one_who_has_not():
    turns, greedy = Turns(), Mock()
    again, other = Job(int, (), 1.0, asker=greedy), Job(int, (), LONG, asker=Mock())
    now = again.queued = other.queued
    assert turns.next_of([other, again], now) is again
    turns.charge(Job(int, (), LONG, asker=greedy, spent=LONG), now)
    assert turns.next_of([other, again], now) is other
    assert turns.next_of([other, again], now + 60) is again


@given(st.floats(0.01, 60), st.floats(0.01, 60), st.sampled_from([Rank.VISITOR, Rank.TRAINING]))
def test_new_jobs_cannot_keep_an_old_one_waiting_for_ever(old_cost, new_cost, rank):
    old, new = Job(int, (), old_cost, rank=rank), Job(int, (), new_cost)
    old.queued -= 3 * max(old_cost / new_cost, 1)
    assert Turns().next_of([new, old], new.queued) is old
    assert not (old.interrupts(new) and new.interrupts(old))


def test_a_small_job_takes_one_core_and_one_that_interrupts_it_takes_all(worker):
    def small():
        inner = worker.submit(Job(torch.get_num_threads, (), QUICK), 30)
        pause()
        return inner.result, torch.get_num_threads()

    cores = torch.get_num_threads()
    job = Job(small, (), QUICK, rank=Rank.TRAINING, one_core=True)
    assert result(worker.submit(job, 30)) == (cores, 1)
    assert worker.call(torch.get_num_threads) == cores


def test_work_that_nobody_waits_for_is_dropped(worker):
    running, _ = occupy(worker)
    queued = worker.submit(Job(int, (), LONG), 30)
    queued.wanted_until = running.wanted_until = 0
    result(running), result(queued)
    assert running.abandoned and queued.abandoned


def test_an_error_reaches_its_own_job_only(worker):
    failing, fine = (worker.submit(Job(int, (text,), QUICK), 30) for text in ("x", "7"))
    assert result(failing) is None and result(fine) == 7 and isinstance(failing.error, ValueError)


@pytest.mark.parametrize("returned", [[], [1, 2], None])
def test_a_batch_with_the_wrong_count_of_results_fails_alone(worker, returned):
    job = worker.submit(Job(lambda _: returned, (), QUICK, "key", item=1), 30)
    assert result(job) is None and job.error
    assert result(worker.submit(Job(int, ("7",), QUICK, "key"), 30)) == 7


def test_a_fault_is_logged_though_nobody_waits_and_bad_input_is_not(worker, caplog):
    def fail(error):
        raise error

    for error in InputError("too long"), KeyError("a fault"):
        result(worker.submit(Job(fail, (error,), QUICK, rank=Rank.TRAINING), 30))
    assert "a fault" in caplog.text and "too long" not in caplog.text


def test_past_capacity_a_visitor_is_told_to_wait(worker):
    _, release = occupy(worker)
    for n in range(MAX_WAITING):
        worker.submit(Job(int, (n,), QUICK), 30)
    with pytest.raises(BusyError, match="wait"):
        worker.submit(Job(int, (), QUICK))
    assert worker.submit(Job(int, (), QUICK, rank=Rank.INSTRUCTOR))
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
