"""The server's peak memory while one visitor takes the longest texts from page to page."""

import asyncio
from typing import Any

from benchmarks.harness import Server
from benchmarks.measure import MODELS, against, fresh_text, report, vocabulary
from benchmarks.student import Student
from core.catalog import BERT
from core.limits import MAX_SERVED_TOKENS

_LIMIT_GIGABYTES = 3
_PAIRS = (MODELS[0], BERT.name), (MODELS[1], "answerdotai/ModernBERT-base")
_ROOM = 16  # for BERT's special tokens, and for a few decoded ones
View = tuple[str, dict[str, Any]]
_HEAVIEST: list[View] = [
    ("mask", {"stage": "weights", "mode": "both"}),
    ("mask", {"panel": "break", "break": "bert", "effect": "grid"}),
    ("inside", {}),
    ("parallel", {}),
    ("decoding", {"panel": "temperatures"}),
]
_OTHERS: list[View] = [
    ("", {}),
    ("mask", {"panel": "leak"}),
    ("mask", {"panel": "break", "break": "zero", "effect": "grid"}),
    ("mask", {"panel": "break", "break": "lift", "effect": "cheat"}),
    ("mask", {"panel": "heads", "question": "off", "off": "5.5_6.8"}),
    ("decoding", {"panel": "cause"}),
    ("decoding", {"panel": "window"}),
    ("parallel", {"panel": "shift"}),
    ("inside", {"panel": "lens"}),
    ("bert-vs-gpt", {"panel": "blank"}),
    ("kv-cache", {"panel": "fill"}),
    ("kv-cache", {"panel": "race"}),
]


def run(thorough: bool) -> None:
    rows = []
    for gpt, bert in _PAIRS if thorough else _PAIRS[1:]:
        with Server() as server:
            peak = asyncio.run(_peak(server, gpt, bert, _HEAVIEST + (_OTHERS if thorough else [])))
        what = f"{vocabulary(gpt).title} and {vocabulary(bert).title}, with GPT-2 loaded"
        rows.append(against(what, f"{peak:.2f} GB", "3 GB", peak <= _LIMIT_GIGABYTES))
    report("Peak memory for one visitor with the longest texts", rows)


async def _peak(server: Server, gpt: str, bert: str, views: list[View]) -> float:
    visit, peak = asyncio.create_task(_visit(server.port, gpt, bert, views)), 0.0
    while not visit.done():
        peak = max(peak, server.gigabytes)
        await asyncio.sleep(0.01)
    await visit
    return peak


async def _visit(port: int, gpt: str, bert: str, views: list[View]) -> None:
    """Each view gets a new text, so that no result serves twice."""
    for page, settings in views:
        with_bert = page == "bert-vs-gpt" or bool({"both", "bert", "leak"} & {*settings.values()})
        readers = [vocabulary(name) for name in ((gpt, bert) if with_bert else (gpt,))]
        text = fresh_text(gpt, min(MAX_SERVED_TOKENS, vocabulary(gpt).limit) - _ROOM)
        while any(len(each.read(text)) > min(each.limit, MAX_SERVED_TOKENS) for each in readers):
            text = text[:-100]
        async with Student(port, page, model=gpt, bert=bert, **settings) as student:
            await student.act(text=text)
            assert 'class="message' not in student.html, f"/{page} refused the text"
