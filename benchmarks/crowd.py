"""Seating many students, having them click together, and reporting what that took."""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import numpy as np

from benchmarks.harness import Server
from benchmarks.measure import against
from benchmarks.student import Student

T = TypeVar("T")


@asynccontextmanager
async def seated(students: Iterable[Student]) -> AsyncIterator[list[Student]]:
    everyone = list(await asyncio.gather(*(student.__aenter__() for student in students)))
    try:
        yield everyone
    finally:
        await asyncio.gather(*(student.__aexit__() for student in everyone))


async def together(click: Callable[[T], Awaitable[float]], crowd: Sequence[T]) -> list[float]:
    """Everyone clicks, each at a random moment of the same second."""

    async def one(student: T) -> float:
        await asyncio.sleep(random.random())
        return await click(student)

    return await asyncio.gather(*map(one, crowd))


def in_seconds(what: str, ms: float, limit: float) -> dict[str, Any]:
    return against(what, f"{ms / 1e3:.2f} s", f"{limit:g} s", ms <= 1e3 * limit)


def slowest_5_percent(times: Sequence[float]) -> float:
    return float(np.percentile(times, 95))


async def peak_gigabytes(server: Server, work: Awaitable[object]) -> float:
    working, peak = asyncio.ensure_future(work), 0.0
    while not working.done():
        peak = max(peak, server.gigabytes)
        await asyncio.sleep(0.02)
    await working
    return peak


def in_gigabytes(what: str, measured: float, limit: float) -> dict[str, Any]:
    return against(what, f"{measured:.2f} GB", f"{limit:g} GB", measured <= limit)
