"""How soon a slow experiment's picture appears in the browser, and begins to fill in."""

from collections.abc import Iterator
from typing import Any

from playwright.sync_api import Page

from benchmarks.harness import settle
from benchmarks.measure import FEATURE_LENGTHS, MODELS, against, fresh_text
from core.catalog import CHAT
from core.loading import hub

TARGET_MS = 300
_EXPERIMENTS = {
    "Why this token?": "decoding?panel=cause",
    "Three temperatures": "decoding?panel=temperatures",
    "Shrink the window": "decoding?panel=window",
    "One pass or many": "parallel?panel=passes",
    "Race without the cache": "kv-cache?panel=race",
}
_OF_CHAT = {"Four answers": "chat?panel=four", "Hallucination": "chat?panel=invent"}
# Enters a text. Returns the milliseconds until a picture is painted, and until it next changes.
_TIMER = """async (text) => {
  const box = document.querySelector("textarea"), start = performance.now();
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  async function painted(isThere) {
    while (!isThere()) {
      if (performance.now() > start + 120000) throw Error("No picture came");
      await frame();
    }
    await frame();
    return performance.now() - start;
  }
  const find = (selector) => document.querySelector(selector);
  const shown = () => find(".picture").parentElement.html;
  let first;
  box.value = text;
  box.dispatchEvent(new Event("input", {bubbles: true}));
  box.dispatchEvent(new KeyboardEvent("keydown", {bubbles: true, key: "Enter"}));
  const appeared = await painted(() => {
    first ??= find(".picture") && shown();
    return first && (!find("x-plot") || find("x-plot svg"));
  });
  return [appeared, await painted(() => shown() !== first || find(".verdict"))];
}"""


def rows(page: Page, thorough: bool) -> list[dict[str, Any]]:
    lengths = FEATURE_LENGTHS if thorough else (100,)
    found = list(_rows(page, MODELS[0], _EXPERIMENTS, lengths))
    if thorough:
        hub.fetch_weights(CHAT.name)
        found += _rows(page, CHAT.name, _OF_CHAT, lengths)
    settle(page)  # or the last experiment would slow what is timed next
    return found


def _rows(
    page: Page, name: str, experiments: dict[str, str], lengths: tuple[int, ...]
) -> Iterator[dict[str, Any]]:
    for title, address in experiments.items():
        page.goto(f"/{address}")
        settle(page)
        for length in lengths:
            page.fill("textarea", "")  # no picture is left, and the last experiment is dropped
            page.keyboard.press("Enter")
            settle(page)
            page.wait_for_timeout(1000)
            appeared, changed = page.evaluate(_TIMER, fresh_text(name, length))
            measured = f"{changed:,.0f} ms; its frame came at {appeared:,.0f} ms"
            what = f"{title}, {length:,} tokens"
            yield against(what, measured, f"{TARGET_MS} ms", changed <= TARGET_MS)
