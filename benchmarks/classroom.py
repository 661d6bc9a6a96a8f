"""Students who try texts of their own. Every answer is checked against plain transformers."""

import asyncio
import random
import re
from dataclasses import dataclass, field

import torch

from benchmarks.measure import MODELS, fresh_text, ids_of, plain, vocabulary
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
        for text, steps in {(text, tuple(steps)) for text, steps in self.written}:
            prompt = ids_of(GPT2, text)
            logits = plain(GPT2)(torch.cat([prompt, prompt.new_tensor([steps])], 1)).logits[
                0, prompt.shape[1] - 1 : -1
            ]
            assert (logits.amax(-1) - logits[range(len(steps)), list(steps)] < 1e-3).all(), text
        for text, layer, head, row, verdict in set(self.weighed):
            weights = plain(GPT2)(ids_of(GPT2, text), output_attentions=True).attentions[layer]
            shown = re.search(r": >?([\d.]+)%\. Softmax", verdict)
            assert shown and abs(float(shown[1]) / 100 - weights[0, head, row].max()) < 2e-3, (
                verdict
            )
            reader = vocabulary(GPT2).tokenize(text).labels[row].lstrip("␣")
            assert reader in verdict.partition(" gives the most")[0], verdict


async def explore(port: int, students: int, every: float, turns: int) -> Classroom:
    room = Classroom(port)
    await asyncio.gather(*(room.attend(number, every, turns) for number in range(students)))
    return room
