"""The app in Chromium: from an action to the frame that shows its result."""

import subprocess
import sys
from collections.abc import Iterable
from statistics import median
from time import perf_counter, time
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import by_tokens, clicks, filling, on_phone, peers
from benchmarks.clicks import Action, median_ms
from benchmarks.harness import Server, launch_browser, settle
from benchmarks.measure import MODELS, against, fresh_text, in_yardsticks, milliseconds, report
from core.catalog import CHAT
from core.loading import hub

Row = dict[str, Any]
REPEATS = 5


def run(thorough: bool) -> None:
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        if browser is None:
            sys.exit("The browser benchmarks need Chromium or Chrome on PATH.")
        rows = [_first_paint(browser)]
        with Server() as server:
            page = browser.new_page(viewport={"width": 1280, "height": 720}, base_url=server.url)
            for part in _mask, _home, _decoding, _other_pages, _long_texts, _textless, _paste:
                rows += part(page)
            report("In the browser, GPT-2 small", rows)
            report("A slow experiment, until its first results", filling.rows(page, thorough))
            report(on_phone.TITLE, on_phone.rows(browser, server.url))
            if thorough:
                by_tokens.run(page)


def _first_paint(browser: Browser) -> Row:
    load = (
        "from transformers import AutoModelForCausalLM as M; M.from_pretrained(%r, "
        "local_files_only=True)"
    )
    start = perf_counter()
    subprocess.run([sys.executable, "-c", load % MODELS[0]], check=True, capture_output=True)
    loading, page = perf_counter() - start, browser.new_page()
    clicks.watch_for(page, "h1")
    start = time()
    with Server() as server:
        page.goto(server.url)
        painted = page.evaluate("painted")[0] / 1e3 - start
        page.close()
    measured = f"{painted:.1f} s; importing and loading takes {loading:.1f} s"
    return against("First paint after the command", measured, "under half", painted < loading / 2)


def _timed(page: Page, what: str, limit: float, actions: Iterable[Action]) -> Row:
    return in_yardsticks(what, median_ms(page, actions), limit)


def _new_text(page: Page, name: str, watched: str) -> Row:
    texts = [("enter", "textarea", fresh_text(MODELS[0], 11), watched) for _ in range(REPEATS)]
    return _timed(page, f"{name}: enter a new short text", 1, texts)


def _mask(page: Page) -> list[Row]:
    page.goto("/mask?stage=weights")
    arrows = [("key", ".heads .stage", key, "x-plot") for key in ("ArrowDown", "ArrowRight") * 3]
    return [
        _new_text(page, "Mask", "x-plot"),
        _timed(page, "Mask: click a row", 0.2, clicks.rows(5, 11)),
        _timed(page, "Mask: next layer or head, by arrow key", 0.4, arrows),
        _timed(page, "Mask: click any other head", 0.4, clicks.any_heads(REPEATS)),
    ]


def _home(page: Page) -> list[Row]:
    page.goto("/")
    layers = [("click", f"footer .scrubber > :nth-child({n})", None, ".flow") for n in range(1, 6)]
    return [
        _new_text(page, "Home", ".picture"),
        _timed(page, "Home: next token", 1, [("click", "#step", None, ".picture")] * REPEATS),
        _timed(page, "Home: another layer", 1, layers),
    ]


def _decoding(page: Page) -> list[Row]:
    token = peers.llama_token_ms()
    page.goto("/decoding?temperature=1")
    drags = [("enter", "[name=temperature]", n / 10, "#dice") for n in range(11, 16)]
    rows = [
        _new_text(page, "Decoding", "#dice x-plot"),
        _timed(page, "Decoding: drag the temperature", 0.2, drags),
    ]
    for what, button in ("step", "#step"), ("back", "#transport button"):
        ms = median_ms(page, [("click", button, None, "#dice")] * REPEATS)
        if token:
            target = f"half of llama.cpp's {token:.0f} ms"
            rows.append(against(f"Decoding: {what}", f"{ms:.0f} ms", target, ms <= token / 2))
        else:
            rows.append(in_yardsticks(f"Decoding: {what}", ms, 0.1))
    return rows


def _other_pages(page: Page) -> list[Row]:
    page.goto("/parallel")
    rows = [_new_text(page, "Parallel", "x-plot")]
    page.goto("/inside")
    rows.append(_new_text(page, "Inside", ".flow"))
    page.goto("/kv-cache")
    lengths = [("enter", "[name=tokens]", 1000 + 777 * n, ".verdict") for n in range(REPEATS)]
    rows.append(_timed(page, "KV cache: change the length", 0.4, lengths))
    pages = {"mask": ".heads svg", "decoding": "#dice svg", "inside": ".strips x-plot svg"}
    switches = [("click", f"nav [data-page={path}]", None, drawn) for path, drawn in pages.items()]
    median_ms(page, switches)
    return [*rows, _timed(page, "Switch to a page seen before", 2, switches * 2)]


def _long_texts(page: Page) -> list[Row]:
    """Clicks for which the model need not read the whole text again."""
    rows = []
    for length in 256, 1_000:
        page.goto("/decoding")
        start = fresh_text(MODELS[0], length - 6)
        edits = [f"{start} {fresh_text(MODELS[0], 5)}" for _ in range(4)]
        first, *others = [("enter", "textarea", text, "#dice x-plot") for text in edits]
        median_ms(page, [first])
        what = f"Decoding: change the end of {length:,} tokens"
        rows.append(_against_a_whole_pass(what, median_ms(page, others), start))

    page.locator("nav [data-page=inside]").click()  # the text goes along
    chips = [("click", f".strip > :nth-child({n})", None, ".flow") for n in (500, 120, 870)]
    rows.append(_timed(page, "Inside: another position of 1,000 tokens", 2, chips))

    hub.fetch_weights(CHAT.name)
    page.goto("/chat")
    turns = [fresh_text(CHAT.name, length) + " Answer in one word." for length in (500, 12)]
    first_ms, next_ms = (_until_reply(page, text, n) for n, text in enumerate(turns, 1))
    measured = f"{next_ms:,.0f} ms; the first took {first_ms:,.0f} ms"
    what = "Chat (SmolLM2): the next turn after 500 tokens"
    return [*rows, against(what, measured, "a fifth of the first", next_ms <= first_ms / 5)]


def _against_a_whole_pass(what: str, ms: float, text: str) -> Row:
    if not (whole_pass := peers.onnx_pass()):
        return in_yardsticks(what, ms, 2)
    theirs = median(milliseconds(whole_pass, text) for _ in range(3))
    measured = f"{theirs / ms:.1f}x ({ms:,.0f} against {theirs:,.0f} ms)"
    return against(what, measured, "5x ONNX Runtime's pass", theirs / ms >= 5)


def _until_reply(page: Page, message: str, turn: int) -> float:
    """The milliseconds from sending a chat's message to the first words of its reply."""
    page.wait_for_function("!document.querySelector('x-tick')", timeout=120_000)
    settle(page)
    reply = f".reply:nth-child({turn} of .reply) span"
    return median_ms(page, [("enter", "#message", message, reply)])


def _textless(page: Page) -> list[Row]:
    """The views that take no text."""
    page.goto("/bert-vs-gpt")
    views = [("click", f"[data-action*={view}]", None, ".table") for view in ("ledger", "table")]
    rows = [in_yardsticks("BERT vs GPT: change the view", median_ms(page, views * 3), 0.5)]
    page.goto("/train?view=twins")
    settle(page)
    start = perf_counter()
    page.keyboard.press("Space")
    page.locator("#steps", has_text="Step 600").wait_for(timeout=120_000)
    seconds = perf_counter() - start
    return [*rows, against("Train the twins to the end", f"{seconds:.1f} s", "15 s", seconds <= 15)]


def _paste(page: Page) -> list[Row]:
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/mask")
    settle(page)
    page.evaluate("navigator.clipboard.writeText('word '.repeat(1e6))")
    page.click("textarea")
    start = perf_counter()
    page.keyboard.press("ControlOrMeta+v")
    page.get_by_text("at most 50,000 characters").wait_for()
    seconds = perf_counter() - start
    return [against("Refuse a 5 MB paste", f"{seconds:.1f} s", "1 s", seconds <= 1)]
