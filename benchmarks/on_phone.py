"""A phone's first visit, by Chromium's own throttling: a slow processor and a classroom's Wi-Fi."""

from statistics import median
from typing import Any

from playwright.sync_api import Browser, Page

from benchmarks import clicks
from benchmarks.harness import settle
from benchmarks.measure import against

SLOWER, MEGABITS, LATENCY_MS = 4, 10, 60
TITLE = f"On a phone: a {SLOWER}x slower processor, {MEGABITS} Mbit/s and {LATENCY_MS} ms"
_FETCHED = """performance.getEntries().filter((entry) => 'transferSize' in entry)
    .map(({name, startTime, transferSize}) => ({name, startTime, transferSize}))"""


def rows(browser: Browser, url: str) -> list[dict[str, Any]]:
    seconds, ready = [], []
    for visit in range(2):
        page = _new_phone(browser, url)
        clicks.watch_for(page, ".picture")
        page.goto("/", wait_until="commit")
        seconds.append(page.evaluate("painted")[1] / 1e3)
        page.locator("#first-sight").wait_for(state="detached")
        page.locator("main .picture").wait_for()
        ready.append(page.evaluate("performance.now()") / 1e3)
        if visit < 1:
            page.close()
    page.wait_for_function("window.Plotly", timeout=120_000)
    fetched = page.evaluate(_FETCHED)
    megabytes = sum(file["transferSize"] for file in fetched) / 1e6
    plotly = next(file["startTime"] for file in fetched if "plotly" in file["name"]) / 1e3
    found = [
        against("A first visit, with Plotly", f"{megabytes:.2f} MB", "2.9 MB", megabytes <= 2.9),
        against("The first picture", f"{median(seconds):.1f} s", "5 s", median(seconds) <= 5),
        {"What": "Its buttons work", "Measured": f"{median(ready):.1f} s", "Target": "", "Met": ""},
        against(
            "Plotly is asked for",
            f"{plotly - seconds[-1]:.1f} s after the picture",
            "after",
            plotly > seconds[-1],
        ),
    ]

    def click(what: str, actions: list[clicks.Action]) -> None:
        ms = clicks.median_ms(page, actions)
        found.append(against(what, f"{ms:,.0f} ms", "300 ms", ms <= 300))

    click("Home: next token", [("click", "#step", None, ".picture")] * 5)
    _open(page, "decoding")
    click("Decoding: step", [("click", "#step", None, "#dice")] * 5)
    _open(page, "mask")
    stages = ("scores", "masked", "weights", "masked", "weights")
    click("Mask: another stage", [("click", f"[data-action*={x}]", None, "x-plot") for x in stages])
    click("Mask: click a row", clicks.rows(5, 6))
    click("Mask: click any other head", clicks.any_heads(5))
    page.close()
    return found


def _new_phone(browser: Browser, url: str) -> Page:
    """A page with an empty cache."""
    page = browser.new_page(viewport={"width": 390, "height": 844}, is_mobile=True, base_url=url)
    page.set_default_timeout(120_000)
    tools, speed = page.context.new_cdp_session(page), MEGABITS * 1e6 / 8
    tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
    tools.send("Network.enable")
    line = {"latency": LATENCY_MS, "downloadThroughput": speed, "uploadThroughput": speed}
    tools.send("Network.emulateNetworkConditions", {"offline": False, **line})
    return page


def _open(page: Page, path: str) -> None:
    page.locator(f"nav [data-page={path}]").dispatch_event("click")
    settle(page)
