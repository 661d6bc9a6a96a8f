"""Make the README's picture from the real app: `.venv/bin/python -m benchmarks.screenshot`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import Server, launch_browser, settle

with Server() as server, sync_playwright() as playwright:
    browser = launch_browser(playwright)
    assert browser, "This needs Chromium or Chrome on PATH."
    page = browser.new_page(viewport={"width": 1280, "height": 700}, device_scale_factor=1.5)
    page.goto(f"{server.url}/mask?stage=weights&layer=2&head=9&row=4")
    settle(page)
    page.screenshot(path=Path(__file__).parent.parent / "docs" / "screenshot.png")
