"""Training runs on a real server."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from benchmarks.harness import Server
from benchmarks.student import Student
from explorer.runtime.trainer import MAX_RUNNING
from tests.shared import awaited

LONGEST = {"view": "twins", "twins_trained": 3_000, "layers": 4, "width": 128, "context": 64}


@pytest.mark.slow
def test_the_largest_runs_keep_no_short_one_waiting_and_end_when_their_visitors_leave():
    async def until(student, shows):
        async with asyncio.timeout(300):  # the largest runs would take far longer
            while not shows(student.html):
                await asyncio.sleep(0.25)
                await student.act()

    async def crowd(port):
        async with AsyncExitStack() as stack:
            for seed in range(MAX_RUNNING):
                await stack.enter_async_context(Student(port, "train", run_seed=seed, **LONGEST))
            async with Student(port, "train", layers=1, width=8, trained=5) as short:
                await until(short, lambda html: ">Step 5<" in html)
            async with Student(port, "train", run_seed=99, **LONGEST) as last:
                assert "1st in the queue" in last.html
                await stack.aclose()
                await until(last, lambda html: ">Step 0 of" not in html)

    with Server() as server:
        awaited(crowd(server.port))
    assert "Traceback" not in server.output, server.output
