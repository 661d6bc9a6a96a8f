"""Make the README's animation from the real app: `.venv/bin/python -m benchmarks.screenshot`.

The page's own animations are stepped through by hand, so a slow machine makes the same film.
"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Server, launch_browser, settle

FILE = Path(__file__).parent.parent / "docs" / "home.webp"
TEXT = "My+sister+lives+in+Italy,+so+she+speaks"
FRAME_MS, PASS_MS, REST_MS, LAYER_MS = 60, 1_260, 1_500, 700
_HOLD_STILL = "*, *::before { animation-play-state: paused !important }"
_SEEK = "(ms) => document.getAnimations().forEach((animation) => (animation.currentTime = ms))"

Frame = tuple[Image.Image, int]  # with its duration


def frame(page: Page, at_ms: int, lasts_ms: int) -> Frame:
    page.evaluate(_SEEK, at_ms)
    return Image.open(io.BytesIO(page.screenshot())), lasts_ms


def film(page: Page) -> list[Frame]:
    """A look through the layers, and then two steps."""
    page.add_style_tag(content=_HOLD_STILL)
    frames = [frame(page, PASS_MS, REST_MS)]
    for layer in 2, 5, 8, 11:
        page.locator("footer .scrubber button").nth(layer).dispatch_event("click")
        settle(page)
        frames.append(frame(page, PASS_MS, LAYER_MS))
    for _ in range(2):
        page.keyboard.press("ArrowRight")
        settle(page)
        frames += [frame(page, ms, FRAME_MS) for ms in range(0, PASS_MS, FRAME_MS)]
        frames.append(frame(page, PASS_MS, REST_MS))
    return frames


with Server() as server, sync_playwright() as playwright:
    browser = launch_browser(playwright)
    assert browser, "This needs Chromium or Chrome on PATH."
    home = browser.new_page(viewport={"width": 1280, "height": 720})
    home.goto(f"{server.url}/?text={TEXT}")
    settle(home)
    (first, *rest), durations = zip(*film(home), strict=True)
    first.save(FILE, save_all=True, append_images=rest, duration=durations, loop=0, quality=75)
