"""Each view in the browser at 10, 100 and 1,000 tokens, until the page is idle."""

from time import perf_counter
from typing import Any

from playwright.sync_api import Page

from benchmarks.harness import settle
from benchmarks.in_core import prompt_length
from benchmarks.measure import FEATURE_LENGTHS, MODELS, fresh_text, report
from core.catalog import CHAT
from core.loading import hub
from explorer.session.links import query

_VIEWS = {
    "Home": ("", {}),
    "Split into tokens": ("tokens", {}),
    "Compare tokenizers": ("tokens", {"panel": "compare"}),
    "Mask": ("mask", {"stage": "weights"}),
    "Leak test": ("mask", {"panel": "leak"}),
    "Break the mask": ("mask", {"panel": "break"}),
    "Rank heads for two words": ("mask", {"panel": "heads", "question": "link"}),
    "Switch heads off": ("mask", {"panel": "heads", "question": "off", "off": "5.5_6.8"}),
    "Decoding": ("decoding", {}),
    "Why this token?": ("decoding", {"panel": "cause"}),
    "Three temperatures": ("decoding", {"panel": "temperatures"}),
    "Shrink the window": ("decoding", {"panel": "window"}),
    "Parallel": ("parallel", {}),
    "One pass or many": ("parallel", {"panel": "passes"}),
    "Targets": ("parallel", {"panel": "shift"}),
    "Inside": ("inside", {}),
    "Logit lens": ("inside", {"panel": "lens"}),
    "What position adds": ("inside", {"panel": "position"}),
    "Branches": ("decoding", {"panel": "branches"}),
    "Blank a word": ("bert-vs-gpt", {"panel": "blank"}),
    "Watch the cache fill": ("kv-cache", {"panel": "fill"}),
    "Race without it": ("kv-cache", {"panel": "race"}),
}
_NEEDS_BERT = "Leak test", "Blank a word"


def run(page: Page) -> None:
    for name in MODELS:
        views = [_view(page, name, title) for title in _VIEWS]
        report(f"A new text in the browser, {name.split('/')[1]}, ms by tokens", views)
    report("Chat, SmolLM2-135M-Instruct, ms by tokens", _chat(page))


def _view(page: Page, name: str, title: str) -> dict[str, Any]:
    path, settings = _VIEWS[title]
    page.goto(f"/{path}{query({'model': name, **settings})}")
    row: dict[str, Any] = {"What": title}
    for length in FEATURE_LENGTHS:
        settle(page)
        if title in _NEEDS_BERT and length > 512:
            row[f"{length:,}"] = "past BERT's context"
            continue
        page.fill("textarea", fresh_text(name, prompt_length(title, length)))
        start = perf_counter()
        page.keyboard.press("Enter")
        settle(page)
        row[f"{length:,}"] = (perf_counter() - start) * 1e3
        assert not page.locator(".message").count(), page.inner_text(".message")
    return row


def _chat(page: Page) -> list[dict[str, Any]]:
    """A first message of each length and a short one after it; then the two experiments."""
    hub.fetch_weights(CHAT.name)
    rows: dict[str, dict[str, Any]] = {}

    def timed(what: str, length: int, text: str, box: str, awaited: str) -> None:
        settle(page)
        page.fill(box, text)
        start = perf_counter()
        page.keyboard.press("Enter")
        page.locator(awaited).first.wait_for(timeout=120_000)
        if box == "textarea":
            settle(page)
        rows.setdefault(what, {"What": what})[f"{length:,}"] = (perf_counter() - start) * 1e3

    for length in FEATURE_LENGTHS:
        page.goto("/chat")
        text, replies = fresh_text(CHAT.name, length), ".reply:has(span)"
        timed("A first message, to the reply's start", length, text, "#message", replies)
        timed("The next message", length, "Say it again.", "#message", f":nth-match({replies}, 2)")
        for what, panel in ("Four answers", "four"), ("Hallucination", "invent"):
            page.goto(f"/chat?panel={panel}")
            timed(what, length, fresh_text(CHAT.name, length), "textarea", ".verdict")
    return list(rows.values())
