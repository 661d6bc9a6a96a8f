"""A live class: phones scan the QR code, and then follow the instructor through the lecture."""

import asyncio
import random
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.harness import Server
from benchmarks.measure import against, report
from benchmarks.phone import Phone, as_instructor, new_class
from benchmarks.student import Student
from explorer.lessons.catalog import LECTURE, LESSONS
from explorer.lessons.lesson import Stop

STUDENTS = 300
SCANNING = 100


async def _crowd(phones: list[Phone], each: Callable[[Phone], Awaitable[object]]) -> float:
    """All do something within one second. Returns the 95th percentile of their waits."""

    async def timed(phone: Phone) -> float:
        await asyncio.sleep(random.random())
        start = perf_counter()
        await each(phone)
        return perf_counter() - start

    return float(np.percentile(await asyncio.gather(*map(timed, phones)), 95))


async def _vote_at_random(stop: Stop, phone: Phone) -> None:
    await phone.vote(random.choice(list(stop.choices)))


async def _press_next(instructor: Student, phones: list[Phone], stop: Stop, reveal: bool) -> float:
    """The 95th percentile of the waits from the clicker until a phone has the new screen."""
    start = perf_counter()

    async def seen(phone: Phone) -> float:
        await phone.until(
            lambda: (
                phone.screen["stop"] == stop.key and (stop.key in phone.screen["closed"]) == reveal
            )
        )
        return perf_counter() - start

    waits = asyncio.gather(*map(seen, phones))
    await instructor.act({"clicker": "next"})
    return float(np.percentile(await waits, 95))


async def _teach(server: Server) -> list[dict[str, Any]]:
    code = new_class(server, LECTURE)
    instructor = Student(server.port, "", teach=code, present=1)
    instructor.headers = as_instructor(server)
    phones = [Phone(server.port, code, with_files=n < SCANNING) for n in range(STUDENTS)]
    waits: dict[str, float] = {}
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(instructor)
        while "is prepared" not in server.output:  # as it is while a hall fills
            await asyncio.sleep(0.5)
        scanned = await _crowd(phones[:SCANNING], stack.enter_async_context)
        await _crowd(phones[SCANNING:], stack.enter_async_context)
        for number, stop in enumerate(LESSONS[LECTURE].main_stops):
            if number:
                waits[f"going to “{stop.id}”"] = await _press_next(instructor, phones, stop, False)
            if stop.ask:
                voting = _crowd(phones, partial(_vote_at_random, stop))
                waits[f"voting at “{stop.id}”"] = await voting
                waits[f"revealing “{stop.id}”"] = await _press_next(instructor, phones, stop, True)
                while wait := instructor.tick_seconds:  # a model is training
                    await asyncio.sleep(wait)
                    await instructor.act()
                counts = Counter(phone.votes[stop.key] for phone in phones)
                shown = re.findall(r'class="votes"[^>]*>(\d+)', instructor.html)
                assert shown == [str(counts[name]) for name in stop.choices], stop.id
    worst = max(waits, key=waits.__getitem__)
    return [
        against(
            f"{SCANNING} scan a class's QR code, files included, until its screen",
            f"{scanned:.2f} s",
            "3 s",
            scanned <= 3,
        ),
        against(
            f"{STUDENTS} in a live class, at its worst stop",
            f"{waits[worst]:.2f} s, {worst}; the median stop {np.median([*waits.values()]):.2f} s",
            "3 s",
            waits[worst] <= 3,
        ),
    ]


def run(_: bool) -> None:
    with Server() as server:
        report("A live class, 95th percentiles", asyncio.run(_teach(server)))
        assert "Traceback" not in server.output, server.output
