"""A whole class on one server. Every loop is bounded, and every answer is checked afterwards."""

import asyncio
import random
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
import torch

from benchmarks.harness import Server
from benchmarks.measure import (
    MODELS,
    against,
    fresh_text,
    ids_of,
    in_yardsticks,
    milliseconds,
    plain,
    plain_generate,
    report,
    vocabulary,
)
from benchmarks.student import Student

GPT2 = MODELS[0]


@dataclass
class Classroom:
    port: int
    times: list[float] = field(default_factory=list)
    written: list[tuple[str, list[int]]] = field(default_factory=list)  # a prompt, and its steps
    weighed: list[tuple[str, int, int, int, str]] = field(default_factory=list)  # ..., the verdict

    async def decode(self, student: Student, text: str, turn: int) -> None:
        back = turn % 4 == 3 and len(student.steps) > 1
        self.times.append(await student.act({"back" if back else "step": ""}))
        self.remember(student, text)

    def remember(self, student: Student, text: str) -> None:
        self.written.append((text, student.steps))

    async def audit(self, student: Student, text: str, _: int) -> None:
        layer, head, row = random.randrange(12), random.randrange(12), random.randrange(11)
        self.times.append(await student.act(layer=layer, head=head, row=row))
        self.weighed.append((text, layer, head, row, student.verdict))

    async def attend(self, number: int, every: float, turns: int) -> None:
        """One student, who types a new text at every fifth turn and clicks at the others."""
        page, click = ("decoding", self.decode) if number % 2 else ("mask", self.audit)
        await asyncio.sleep(random.uniform(0, every))
        text = fresh_text(GPT2, 11)
        settings = {"stage": "weights"} if page == "mask" else {}
        async with Student(self.port, page, text=text, **settings) as student:
            for turn in range(turns):
                await asyncio.sleep(every * random.uniform(0.5, 1.5))
                if (turn + number) % 5:
                    await click(student, text, turn)
                else:
                    self.times.append(await student.act(text=(text := fresh_text(GPT2, 11))))
                assert student.verdict, student.html

    @torch.inference_mode()
    def check(self) -> None:
        """Every student got what plain transformers gives for their own text."""
        for text, steps in self.written:
            prompt = ids_of(GPT2, text)
            logits = plain(GPT2)(torch.cat([prompt, prompt.new_tensor([steps])], 1)).logits[
                0, prompt.shape[1] - 1 : -1
            ]
            assert (logits.amax(-1) - logits[range(len(steps)), steps] < 1e-3).all(), text
        for text, layer, head, row, verdict in self.weighed:
            weights = plain(GPT2)(ids_of(GPT2, text), output_attentions=True).attentions[layer]
            shown = re.search(r": >?([\d.]+)%\. Softmax", verdict)
            assert shown and abs(float(shown[1]) / 100 - weights[0, head, row].max()) < 2e-3, (
                verdict
            )
            reader = vocabulary(GPT2).tokenize(text).labels[row].lstrip("␣")
            assert reader in verdict.partition(" gives the most")[0], verdict


async def lecture(port: int, students: int, every: float, turns: int) -> Classroom:
    room = Classroom(port)
    await asyncio.gather(*(room.attend(number, every, turns) for number in range(students)))
    return room


async def _play(port: int, students: int = 30, presses: int = 5) -> dict[str, Any]:
    room, texts = Classroom(port), [fresh_text(GPT2, 11) for _ in range(students)]

    async def fast(student: Student, text: str) -> None:
        for _ in range(presses):
            await student.act({"step": 10})
        room.remember(student, text)

    async with AsyncExitStack() as stack:
        everyone = [
            await stack.enter_async_context(Student(port, "decoding", text=t)) for t in texts
        ]
        start = perf_counter()
        await asyncio.gather(*map(fast, everyone, texts))
        ours = sum(len(steps) for _, steps in room.written) / (perf_counter() - start)
    room.check()
    theirs = 3 * 50e3 / sum(milliseconds(plain_generate, GPT2, text, 50) for text in texts[:3])
    measured = f"{ours / theirs:.1f}x ({ours:.0f} against {theirs:.0f} tokens a second)"
    return against(
        f"{students} students on fast play, against `generate` in turn",
        measured,
        "5x",
        ours >= 5 * theirs,
    )


async def _beside(port: int, what: str, heavy: Callable[[], Awaitable[None]]) -> dict[str, Any]:
    room, text = Classroom(port), fresh_text(GPT2, 11)
    async with (
        Student(port, "mask", text=text, stage="weights") as auditor,
        Student(port, "decoding", text=text) as writer,
    ):
        await writer.act({"step": 10})
        working = asyncio.ensure_future(heavy())
        for turn in range(200):
            if not working.done():
                await room.audit(auditor, text, turn)
                room.times.append(await writer.act({"step" if turn % 2 else "back": ""}))
                await asyncio.sleep(0.1)
        await working
    room.check()
    return in_yardsticks(
        f"Slowest click or cached step while one student {what}", max(room.times), 5
    )


async def _all(server: Server, thorough: bool) -> list[dict[str, Any]]:
    async def long_texts() -> None:
        async with Student(server.port, "parallel") as student:
            for _ in range(3):
                await student.act(text=fresh_text(GPT2, 1_024))

    async def twins() -> None:
        async with Student(server.port, "train", view="twins") as student:
            await student.act({"start": ""})
            for _ in range(200):
                if "x-tick" in student.html:
                    await asyncio.sleep(0.35)
                    await student.act()

    def memory(what: str, limit: float) -> dict[str, Any]:
        return against(
            f"Memory, {what}",
            f"{server.gigabytes:.2f} GB",
            f"{limit:g} GB",
            server.gigabytes <= limit,
        )

    async with Student(server.port, "bert-vs-gpt"):
        rows = [memory("idle with GPT-2 and BERT", 2)]
    for students, every, turns, limit in (30, 3, 10, 5), (100, 10, 5, 10):
        room = await lecture(server.port, students, every, turns)
        room.check()
        what = f"{students} students acting every {every} s, 95th percentile"
        rows.append(in_yardsticks(what, float(np.percentile(room.times, 95)), limit))
    rows += [memory("after 100 students", 3), await _play(server.port)]
    rows.append(await _beside(server.port, "sends 1,024 tokens", long_texts))
    rows.append(await _beside(server.port, "trains the twins", twins))
    levels = []
    for _ in range(5 * thorough):
        await lecture(server.port, 10, 0, 100)
        levels.append(server.gigabytes)
    if levels:
        measured = ", ".join(f"{level:.2f}" for level in levels) + " GB"
        rows.append(
            against(
                "Memory after each 1,000 of 5,000 actions",
                measured,
                "level",
                levels[-1] < 1.03 * max(levels[:2]),
            )
        )
    return rows


def run(thorough: bool) -> None:
    with Server() as server:
        report("A class, GPT-2 small", asyncio.run(_all(server, thorough)))
        assert "Traceback" not in server.output, server.output
