"""Training runs on a real server."""

import asyncio
from contextlib import AsyncExitStack

from benchmarks.student import Student
from explorer.runtime.trainer import MAX_RUNNING
from tests.explorer.test_class import run, server  # noqa: F401


def test_training_is_bounded_and_ends_when_its_visitor_leaves(server):  # noqa: F811
    async def crowd():
        async with Student(server.port, "train", view="twins") as late:
            async with AsyncExitStack() as stack:
                for _ in range(MAX_RUNNING):
                    student = await stack.enter_async_context(
                        Student(server.port, "train", view="twins", layers=4, width=128, context=64)
                    )
                    await student.act(do="start")
                await late.act(do="start")
                assert "Please wait" in late.html and "x-tick" not in late.html
            for _ in range(20):
                await asyncio.sleep(0.25)
                await late.act(do="start")
                if "x-tick" in late.html:
                    return True
        return False

    assert run(crowd())
