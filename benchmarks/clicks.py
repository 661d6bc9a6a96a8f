"""Timing in a browser: from an action to the frame that shows its result."""

from collections.abc import Iterable
from statistics import median
from typing import Any

from playwright.sync_api import Page

from benchmarks.harness import settle

Action = tuple[str, str, Any, str]  # how, on what, with what, and what to watch for a change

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
    setTimeout(reject, 60000, new Error(`${watched} did not change`));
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
_PAINTED = """window.painted = new Promise(function look(resolve) {
  const painted = () => setTimeout(() => resolve([Date.now(), performance.now()]));
  requestAnimationFrame(document.querySelector("%s") ? painted : () => look(resolve));
});"""


def median_ms(page: Page, actions: Iterable[Action]) -> float:
    times = []
    for action in actions:
        settle(page)
        page.wait_for_timeout(250)  # the student reads
        times.append(page.evaluate(_TIMER, action))
    return float(median(times))


def watch_for(page: Page, selector: str) -> None:
    """Once this is on screen, the page's `painted` gives the time: by the clock, and its own."""
    page.add_init_script(_PAINTED % selector)


def any_heads(count: int) -> list[Action]:
    """Clicks on /mask's overview, each far from the one before."""
    places = [[(5 * n % 12 + 0.5) / 13, (7 * n % 12 + 0.5) / 12] for n in range(1, count + 1)]
    return [("at", ".heads .stage", place, "x-plot") for place in places]


def rows(count: int, tokens: int) -> list[Action]:
    """Clicks on the first rows of /mask's grid."""
    return [
        ("at", "[data-pick]", [0.5, (n + 0.5) / tokens], "#gpt-row-sentence") for n in range(count)
    ]
