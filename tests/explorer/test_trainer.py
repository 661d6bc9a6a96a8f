"""Training runs on a real server."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from benchmarks.harness import Server
from benchmarks.student import Student
from explorer.runtime.trainer import MAX_RUNNING
from tests.explorer.test_class import run

LONGEST = {"view": "twins", "twins_trained": 3_000, "layers": 4, "width": 128, "context": 64}


@pytest.mark.slow
def test_training_is_bounded_and_ends_when_its_visitor_leaves():
    async def crowd(port):
        async with Student(port, "train", layers=1, width=8) as late:
            async with AsyncExitStack() as stack:
                for _ in range(MAX_RUNNING):
                    await stack.enter_async_context(Student(port, "train", **LONGEST))
                await late.act(do={"step": ""})
                assert "Please wait" in late.html and ">Step 0<" in late.html
            async with asyncio.timeout(300):  # the others' runs would take far longer
                while ">Step 1<" not in late.html:
                    await asyncio.sleep(0.25)
                    await late.act()

    with Server() as server:
        run(crowd(server.port))
    assert "Traceback" not in server.output, server.output
