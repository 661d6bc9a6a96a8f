"""The app in Chromium: from an action to the frame that shows its result."""

import subprocess
import sys
from collections.abc import Iterable
from statistics import median
from time import perf_counter, time
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Server, launch_browser, settle
from benchmarks.in_core import prompt_length
from benchmarks.measure import FEATURE_LENGTHS, MODELS, against, fresh_text, in_yardsticks, report
from core.catalog import CHAT
from core.loading import hub
from explorer.session.links import query

_TIMER = """async ([kind, target, value, watched]) => {
  const before = document.querySelector(watched), element = document.querySelector(target);
  const start = performance.now();
  const changed = new Promise((resolve, reject) => {
    const observer = new MutationObserver((records) => {
      const now = document.querySelector(watched);
      if (now && (now !== before || records.some((record) => now.contains(record.target)))) {
        resolve(observer.disconnect());
      }
    });
    const options = {subtree: true, childList: true, attributes: true, characterData: true};
    observer.observe(document.body, options);
    setTimeout(reject, 20000, new Error(`${watched} did not change`));
  });
  const send = (event) => element.dispatchEvent(event);
  if (kind === "click") element.click();
  if (kind === "at") {
    const box = element.querySelector(".overlay").getBoundingClientRect();
    const [clientX, clientY] = [box.left + value[0] * box.width, box.top + value[1] * box.height];
    send(new MouseEvent("click", {bubbles: true, clientX, clientY}));
  }
  if (kind === "key") send(new KeyboardEvent("keydown", {bubbles: true, key: value}));
  if (kind === "enter") {
    element.value = value;
    send(new Event("input", {bubbles: true}));
    send(new KeyboardEvent("keydown", {bubbles: true, key: "Enter"}));
  }
  await changed;
  await new Promise((resolve) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  }));
  return performance.now() - start;
}"""
_FIRST_PAINT = """window.painted = new Promise(function look(resolve) {
  const painted = () => setTimeout(() => resolve(Date.now()));
  requestAnimationFrame(document.querySelector("h1") ? painted : () => look(resolve));
});"""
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
Action = tuple[str, str, Any, str]  # how, on what, with what, and what to watch for a change


def run(thorough: bool) -> None:
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        if browser is None:
            sys.exit("The browser benchmarks need Chromium or Chrome on PATH.")
        rows = [_first_paint(browser)]
        with Server() as server:
            page = browser.new_page(viewport={"width": 1280, "height": 720}, base_url=server.url)
            report(
                "In the browser, GPT-2 small",
                [*rows, *_clicks(page), *_textless(page), _paste(page)],
            )
            for name in MODELS if thorough else ():
                views = [_view(page, name, title) for title in _VIEWS]
                report(f"A new text in the browser, {name.split('/')[1]}, ms by tokens", views)
            if thorough:
                report("Chat, SmolLM2-135M-Instruct, ms by tokens", _chat(page))


def _first_paint(browser: Browser) -> dict[str, Any]:
    load = (
        "from transformers import AutoModelForCausalLM as M; M.from_pretrained(%r, "
        "local_files_only=True)"
    )
    start = perf_counter()
    subprocess.run([sys.executable, "-c", load % MODELS[0]], check=True, capture_output=True)
    loading, page = perf_counter() - start, browser.new_page()
    page.add_init_script(_FIRST_PAINT)
    start = time()
    with Server() as server:
        page.goto(server.url)
        painted = page.evaluate("painted") / 1e3 - start
        page.close()
    measured = f"{painted:.1f} s; importing and loading takes {loading:.1f} s"
    return against("First paint after the command", measured, "under half", painted < loading / 2)


def _time(page: Page, actions: Iterable[Action]) -> float:
    times = []
    for action in actions:
        settle(page)
        page.wait_for_timeout(250)  # the student reads
        times.append(page.evaluate(_TIMER, action))
    return float(median(times))


def _clicks(page: Page) -> list[dict[str, Any]]:
    def timed(what: str, limit: float, actions: Iterable[Action]) -> dict[str, Any]:
        return in_yardsticks(what, _time(page, actions), limit)

    def new_texts(watched: str) -> list[Action]:
        return [("enter", "textarea", fresh_text(MODELS[0], 11), watched) for _ in range(9)]

    page.goto("/mask?stage=weights")
    rows = [
        timed("Mask: enter a new short text", 1.25, new_texts("x-plot")),
        timed(
            "Mask: click a row",
            0.2,
            (("at", "[data-pick]", [0.5, (n + 0.5) / 11], "#gpt-row-sentence") for n in range(11)),
        ),
        timed(
            "Mask: next layer or head, by arrow key",
            0.5,
            [("key", ".heads .stage", key, "x-plot") for key in ("ArrowDown", "ArrowRight") * 5],
        ),
        timed(
            "Mask: click any other head",
            0.5,
            (("at", ".heads .stage", [n / 12, n / 11], "x-plot") for n in range(1, 11)),
        ),
    ]
    page.goto("/")
    rows += [
        timed("Home: enter a new short text", 2, new_texts(".picture")),
        timed("Home: next token", 2, [("click", "#step", None, ".picture")] * 9),
        timed(
            "Home: another layer",
            1,
            (("click", f"footer .scrubber > :nth-child({n})", None, ".flow") for n in range(1, 8)),
        ),
    ]
    page.goto("/decoding?temperature=1")
    rows += [
        timed("Decoding: enter a new short text", 1.25, new_texts("#dice x-plot")),
        timed(
            "Decoding: drag the temperature",
            0.2,
            (("enter", "[name=temperature]", n / 10, "#dice") for n in range(11, 21)),
        ),
        timed("Decoding: step", 0.5, [("click", "#step", None, "#dice")] * 9),
        timed("Decoding: back", 0.5, [("click", "#transport button", None, "#dice")] * 9),
    ]
    page.goto("/parallel")
    rows.append(timed("Parallel: enter a new short text", 1.25, new_texts("x-plot")))
    page.goto("/inside")
    rows.append(timed("Inside: enter a new short text", 1.25, new_texts(".flow")))
    page.goto("/kv-cache")
    rows.append(
        timed(
            "KV cache: change the length",
            0.5,
            (("enter", "[name=tokens]", 1000 + n, ".verdict") for n in range(9)),
        )
    )
    pages = {"mask": ".heads svg", "decoding": "#dice svg", "inside": ".strips x-plot svg"}
    switches = [("click", f"nav [data-page={path}]", None, drawn) for path, drawn in pages.items()]
    _time(page, switches)
    return [*rows, timed("Switch to a page seen before", 2, switches * 3)]


def _textless(page: Page) -> list[dict[str, Any]]:
    """The views that take no text."""
    page.goto("/bert-vs-gpt")
    views = [("click", f"[data-action*={view}]", None, ".table") for view in ("ledger", "table")]
    rows = [in_yardsticks("BERT vs GPT: change the view", _time(page, views * 4), 0.5)]
    page.goto("/train?view=twins")
    settle(page)
    start = perf_counter()
    page.keyboard.press("Space")
    page.locator("#steps", has_text="Step 600").wait_for(timeout=120_000)
    seconds = perf_counter() - start
    return [*rows, against("Train the twins to the end", f"{seconds:.1f} s", "15 s", seconds <= 15)]


def _paste(page: Page) -> dict[str, Any]:
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/mask")
    settle(page)
    page.evaluate("navigator.clipboard.writeText('word '.repeat(1e6))")
    page.click("textarea")
    start = perf_counter()
    page.keyboard.press("ControlOrMeta+v")
    page.get_by_text("at most 50,000 characters").wait_for()
    seconds = perf_counter() - start
    return against("Refuse a 5 MB paste", f"{seconds:.1f} s", "1 s", seconds <= 1)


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
