"""The app in WebKit or Firefox, for a test or a script.

with Server() as server, window("webkit", server.url) as tab:
    png = tab.resize(500, 800).open("mask", row=4).click("Share").screenshot()
"""

import base64
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import SETTLED
from tests.browser import drivers

ENGINES = {"webkit": drivers.webkit, "firefox": drivers.firefox}
KEYS = {  # WebDriver's codes
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
# Starts listening, and returns what went wrong since the last call. The first call comes as soon as
# a page has loaded. If our scripts fail as they start, Streamlit shows that in the page.
ERRORS = """() => {
    if (!window.caught) {
        window.caught = [];
        window.addEventListener('error', (event) => window.caught.push(event.message));
        window.addEventListener('unhandledrejection', (e) => window.caught.push(`${e.reason}`));
    }
    const shown = document.querySelectorAll('[data-testid=stException], [data-testid=stAlert]');
    return [...window.caught.splice(0), ...[...shown].map((box) => box.textContent)];
}"""
# Scrolls to the first visible match, and returns a point in it.
LOCATE = """(selector, name, across, down) => {
    const nameOf = (e) => (e.getAttribute('aria-label') ?? e.innerText).trim();
    const found = [...document.querySelectorAll(selector)].find(
        (e) => e.checkVisibility() && !e.disabled && (name === null || nameOf(e) === name));
    if (!found) return null;
    found.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { x, y, width, height } = found.getBoundingClientRect();
    return { x: Math.round(x + across * width), y: Math.round(y + down * height) };
}"""


class Window:
    """One browser window. Each action uses the real mouse or keyboard, and awaits its answer."""

    def __init__(self, send, url):
        self._send, self.url = send, url

    def run(self, function, *arguments):
        """Call a JavaScript function in the page, and return its result."""
        script = f"return ({function})(...arguments)"
        return self._send("ExecuteScript", script=script, args=arguments)

    def wait_for(self, function, *arguments):
        """Return the function's first true result. An error in the page's scripts ends the wait."""
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            try:
                result = self.run(function, *arguments)
                assert not (errors := self.run(ERRORS)), errors
                if result:
                    return result
            except drivers.CommandError as error:  # one page has gone, and the next is not whole
                result = error
            time.sleep(0.05)
        raise AssertionError(f"Never true: {function} with {arguments}. It last gave {result!r}.")

    def settled(self):
        self.wait_for(SETTLED)
        return self

    def go(self, path, **settings):
        """Open an address, which may be one of the pages that Streamlit does not serve."""
        self._send("Navigate", url=f"{self.url}/{path}?{urlencode(settings)}".removesuffix("?"))
        return self

    def open(self, path="", **settings):
        return self.go(path, **settings).settled()

    def reload(self):
        self._send("Refresh")
        return self.settled()

    def click(self, name):
        """Click the button, link or fold with this name."""
        return self.click_on("button, a, summary", name=name)

    def click_on(self, selector, across=0.5, down=0.5, name=None):
        point = self.wait_for(LOCATE, selector, name, across, down)
        steps = [{"type": "pointerMove", "duration": 0, **point}]
        steps += [{"type": move, "button": 0} for move in ("pointerDown", "pointerUp")]
        return self._perform("pointer", steps)

    def press(self, *keys):
        moves = "keyDown", "keyUp"
        steps = [{"type": move, "value": KEYS.get(key, key)} for key in keys for move in moves]
        return self._perform("key", steps)

    def type(self, text, name="text"):
        """Replace what the box with this name holds, and press Enter."""
        self.click_on(f"[name={name}]").run("() => document.activeElement.select()")
        return self.press(*str(text), "Enter")

    def _perform(self, device, steps):
        self._send("PerformActions", actions=[{"type": device, "id": device, "actions": steps}])
        return self.settled()

    def texts(self, selector):
        return self.run(
            "(s) => [...document.querySelectorAll(s)].map((e) => e.textContent)", selector
        )

    def resize(self, width, height):
        """Set the size of the page. WebKit stays at least 447 pixels wide, and Firefox 500."""
        extra = self.run("() => [outerWidth - innerWidth, outerHeight - innerHeight]")
        self._send("SetWindowRect", width=width + extra[0], height=height + extra[1])
        return self

    def screenshot(self):
        """The screen, as a PNG. WebKit's can lag behind the page by some frames."""
        return base64.b64decode(self._send("TakeScreenshot", full=False))


@contextmanager
def window(engine, url, dark=False):
    """A window of 1280 by 720. Raises drivers.MissingBrowserError if the engine is not here."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ENGINES[engine](Path(folder), dark) as send,
    ):
        yield Window(send, url).resize(1280, 720)
