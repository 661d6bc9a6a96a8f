"""A lecture hall on one server. `python -m benchmarks.in_class NAME...` runs some rows alone."""

import argparse
import asyncio
import random
from collections.abc import Sequence
from functools import partial
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import peers
from benchmarks.classroom import GPT2, Classroom, explore
from benchmarks.crowd import (
    in_gigabytes,
    in_seconds,
    peak_gigabytes,
    seated,
    slowest_5_percent,
    together,
)
from benchmarks.harness import Server, launch_browser, settle
from benchmarks.measure import against, fresh_text, milliseconds, report
from benchmarks.student import Student, fetch_files
from core.catalog import CATALOG, Listing
from core.corpus import ready_corpus
from core.training import Recipe, Run
from explorer.lessons.catalog import LECTURE, LESSONS
from explorer.lessons.lesson import Stop
from explorer.session.links import query
from explorer.views.train.settings import STRETCH

Rows = list[dict[str, Any]]
HALL = 100
OVER_THE_MODELS_GB = 2.0  # for Python, torch, shared results and the pass that is running


async def lecture(server: Server) -> Rows:
    """The first student's pass stands for the preparing that a class's server does while idle."""
    lesson, room = LESSONS[LECTURE], Classroom(server.port)
    stops = (stop for stop in lesson.route if not stop.optional)
    clicks = [(stop, then) for stop in stops for then in ((False, True) if stop.ask else (False,))]

    async def click(stop: Stop, answers: bool, student: Student) -> float:
        do = {"answer": random.choice(list(stop.choices))} if answers else {"lesson": stop.key}
        return await student.act(do)

    async with Student(server.port, "") as first:
        expected = []
        for stop, answers in clicks:
            await click(stop, answers, first)
            expected.append(first.verdict)
            if first.steps and "text" in stop.setup and "temperature" not in stop.setup:
                room.remember(first, stop.setup["text"])
    worst = {}
    async with seated(Student(server.port, "") for _ in range(HALL)) as hall:
        for (stop, answers), verdict in zip(clicks, expected, strict=True):
            times = await together(partial(click, stop, answers), hall)
            worst[f"{'the reveal of ' * answers}“{stop.id}”"] = slowest_5_percent(times)
            assert not any('class="message"' in student.html for student in hall), stop.key
            assert stop.page == "train" or {s.verdict for s in hall} == {verdict}, stop.key
    room.check()
    where = max(worst, key=lambda name: worst[name])
    what = f"{HALL} students through the lecture, 95th percentile"
    return [
        in_seconds(f"{what} at its worst click ({where})", worst[where], 1),
        in_seconds(f"{what} at its median click", float(np.median(list(worst.values()))), 1),
    ]


async def twins(server: Server) -> Rows:
    stages: list[set[str]] = []

    async def watch(student: Student) -> float:
        start, seen = perf_counter(), set()
        await student.act({"start": ""})
        while wait := student.tick_seconds:
            await asyncio.sleep(wait)
            await student.act()
            seen.add(student.verdict)
        assert "is the worse model" in student.verdict, student.verdict
        stages.append(seen)
        return 1e3 * (perf_counter() - start)

    async def crowd(size: int, seed: int) -> float:
        new = (Student(server.port, "train", panel="twins", run_seed=seed) for _ in range(size))
        async with seated(new) as hall:
            return max(await together(watch, hall))

    def without_a_server() -> None:
        for _ in range(STRETCH // 6):
            bare.step()

    bare = Run(ready_corpus("stories"), Recipe(seed=1), twins=True)
    while bare.steps < 50:  # the first steps have more reports
        bare.step()
    alone, everyone = await crowd(1, seed=1), await crowd(HALL, seed=2)
    saw = sum(len(seen) >= 3 for seen in stages[1:])
    in_core = 6 * milliseconds(without_a_server) / 1e3
    what = f"The twins, alone (at the pace of `core` with no server: {in_core:.0f} s)"
    measured = f"{saw} see them train, in {everyone / 1e3:.0f} s"
    return [
        in_seconds(what, alone, 15),
        against(f"{HALL} students reach the twins, untrained", measured, "all", saw == HALL),
    ]


async def link(server: Server) -> Rows:
    view = {"text": fresh_text(GPT2, 11), "stage": "weights", "layer": 5, "head": 1}

    def files_of_the_page() -> list[str]:
        with sync_playwright() as playwright:
            browser, urls = launch_browser(playwright), []
            assert browser, "This row needs Chromium, to learn which files a page loads."
            page = browser.new_page()
            page.on("request", lambda request: urls.append(request.url))
            page.goto(f"{server.url}/mask{query(view)}")
            settle(page)
        return [urlsplit(url).path for url in urls if url.startswith(server.url)]

    async def scan(_: int) -> float:
        start = perf_counter()
        sizes.append(await fetch_files(server.port, files))
        async with Student(server.port, "mask", **view) as student:
            room.weighed.append((str(view["text"]), 5, 1, 5, student.verdict))
            return 1e3 * (perf_counter() - start)

    sizes: list[int] = []
    files, room = await asyncio.to_thread(files_of_the_page), Classroom(server.port)
    times = await together(scan, range(HALL))
    room.check()
    what = f"{HALL} students open a Share link ({len(files)} files, {sizes[0] / 1e6:.1f} MB each)"
    return [in_seconds(f"{what}, until the last has the picture", max(times), 3)]


async def decoding(server: Server) -> Rows:
    room, texts = Classroom(server.port), [fresh_text(GPT2, 11) for _ in range(peers.CLASS_SIZE)]

    async def fast_play(student: Student, text: str) -> None:
        for _ in range(3):
            await student.act({"step": 10})
        room.remember(student, text)

    async with seated(Student(server.port, "decoding", text=text) for text in texts) as everyone:
        start = perf_counter()
        await asyncio.gather(*map(fast_play, everyone, texts))
        ours = sum(len(steps) for _, steps in room.written) / (perf_counter() - start)
    room.check()
    what = f"{len(texts)} students decoding at once, against llama.cpp's batch"
    if not (theirs := peers.llama_class_speed()):
        return [{"What": what, "Measured": f"{ours:.0f} tokens a second", "Target": "", "Met": ""}]
    measured = f"{ours / theirs:.1f}x ({ours:.0f} against {theirs:.0f} tokens a second)"
    return [against(what, measured, "2x", ours >= 2 * theirs)]


async def pasting(server: Server) -> Rows:
    """Neither click is an instructor's, whose jobs would also go before all others."""
    room, text, experiments = Classroom(server.port), fresh_text(GPT2, 11), []
    pasted = [fresh_text(GPT2, 900) for _ in range(10)]
    writer, tester = Student(server.port, "decoding", text=text), Student(server.port, "parallel")
    crowd = [Student(server.port, page) for page in ("parallel", "decoding") * 5]
    async with seated([writer, tester, *crowd]):
        await writer.act({"step": 10})
        pastes = asyncio.gather(*(s.act(text=long) for s, long in zip(crowd, pasted, strict=True)))
        for _ in range(4):
            for _ in range(3):
                await asyncio.sleep(0.3)
                room.times.append(await writer.act({"back": ""}))
                room.remember(writer, text)
                await writer.act({"step": ""})
            experiments.append(await tester.act(text=fresh_text(GPT2, 11), panel="passes"))
            assert tester.verdict, tester.html
            if pastes.done():
                break
        pastes.cancel()
        await asyncio.gather(pastes, return_exceptions=True)
    room.check()
    crowded = "while ten students paste 900 tokens"
    return [
        in_seconds(f"The slowest cached Back, {crowded}", max(room.times), 0.2),
        in_seconds(f"The slowest 11-token experiment, {crowded}", max(experiments), 2),
    ]


async def models(server: Server) -> Rows:
    declined: set[Student] = set()
    reloads: list[bool] = []

    async def attend(listing: Listing) -> None:
        view = {"model": listing.name} if listing.causal else {"bert": listing.name, "mode": "bert"}
        async with Student(server.port, "mask", stage="weights", **view) as student:
            await student.act({"download": listing.name})
            await everyone_has_an_answer.wait()
            for _ in range(4):
                had_it, student.notices = bool(student.verdict), []
                await asyncio.sleep(random.random())
                await student.act(text=fresh_text(GPT2, 11))
                assert student.verdict or "does not fit in this server's memory" in student.text
                if had_it:
                    reloads.append(not student.verdict or "Loading" in "".join(student.notices))
                else:
                    declined.add(student)
            await everyone_has_an_answer.wait()

    chosen = [*CATALOG.values(), *CATALOG.values()][:12]
    everyone_has_an_answer = asyncio.Barrier(len(chosen))
    peak = await peak_gigabytes(server, asyncio.gather(*map(attend, chosen)))
    what = f"{len(chosen)} students on all {len(CATALOG)} models, with --memory 3"
    measured = (
        f"{sum(reloads)} of {len(reloads)}; {len(declined)} students declined, with the reason"
    )
    return [
        against(f"{what}: clicks that reload a model", measured, "none", not any(reloads)),
        in_gigabytes(f"{what}: peak memory", peak, 3 + OVER_THE_MODELS_GB),
    ]


async def leaks(server: Server) -> Rows:
    levels = []
    for _ in range(5):
        await explore(server.port, 10, 0, 100)
        levels.append(server.gigabytes)
    measured = ", ".join(f"{level:.2f}" for level in levels) + " GB"
    is_level = levels[-1] < 1.03 * max(levels[:2])
    return [against("Memory after each 1,000 of 5,000 actions", measured, "level", is_level)]


ROWS = {row.__name__: row for row in (lecture, twins, link, decoding, pasting, models, leaks)}
_OWN_SERVER = {"models": ["--memory", "3"]}  # with its options


def run_rows(names: Sequence[str]) -> None:
    rows: Rows = []
    shared = [name for name in names if name not in _OWN_SERVER]
    for group in filter(None, [shared, *([name] for name in names if name in _OWN_SERVER)]):
        with Server(*_OWN_SERVER.get(group[0], [])) as server:
            for name in group:
                rows += asyncio.run(ROWS[name](server))
            assert "Traceback" not in server.output, server.output
    report("A lecture hall", rows)


def run(thorough: bool) -> None:
    run_rows([name for name in ROWS if thorough or name != "leaks"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=ROWS, metavar="NAME", help=", ".join(ROWS))
    run_rows(parser.parse_args().names)
