"""Every stop of every lesson fits its screen, before its reveal and after."""

from typing import NamedTuple

import pytest

from explorer.lessons.catalog import BUILT_IN, LESSONS
from tests.lesson_answers import longest_wrong

pytestmark = pytest.mark.slow


class Screen(NamedTuple):
    width: int
    height: int
    presenting: bool = False
    spare: int = 0  # pixels that the card leaves free, for a live class's tallies


SCREENS = (
    Screen(1280, 720, presenting=True, spare=70),
    Screen(1280, 720),
    Screen(1920, 1080, presenting=True),
    Screen(1920, 1080),
    PHONE := Screen(390, 844),
)
# Apart from the clicker's keys, presenting is one class on the root.
PRESENT = """(on) => {
  document.documentElement.classList.toggle("presenting", on);
  document.querySelector(".clicker")?.style.setProperty("visibility", on ? "" : "hidden");
  dispatchEvent(new Event("resize")); // the charts take their type size from the page
  return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
REDRAWN = """() => [...document.querySelectorAll("x-plot")].every((plot) => {
  const [own, svg] = [plot, plot.querySelector("svg")].map((x) => x?.getBoundingClientRect());
  const isSeen = own.width && plot.checkVisibility({ visibilityProperty: true });
  return !isSeen || Math.hypot(own.width - svg?.width, own.height - svg?.height) < 4;
})"""
FAULTS = """({ phone, spare }) => {
  const OVERHANG = 4; // pixels by which a line of type may reach past its box
  const one = (selector) => document.querySelector(selector);
  const box = (selector) => one(selector)?.getBoundingClientRect();
  const faults = [];
  const note = (what, pixels) => pixels > OVERHANG && faults.push(`${what}: ${Math.round(pixels)}`);
  note("the page is too wide", one("main").scrollWidth - one("main").clientWidth + OVERHANG);
  note("Next is out of view", box(".lesson footer").bottom - innerHeight);
  if (phone) {
    note("the feedback is above the screen", -box(".outcome")?.top);
    note("the feedback is below the screen", box(".outcome")?.bottom - box(".lesson footer").top);
    return faults;
  }
  note("the card is too full", box(".lesson .stop").bottom + spare - box(".lesson footer").top);
  for (const part of document.querySelectorAll("main, .view *:not(x-plot *, x-plot, .unseen *)")) {
    const clips = getComputedStyle(part).overflow !== "visible";
    if (!part.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (!clips && !part.matches(".picture, .columns > div") || part.clientWidth <= 1) continue;
    const name = `${part.localName}.${part.className} “${part.textContent.slice(0, 20)}”`;
    note(`${name} is too tall`, part.scrollHeight - part.clientHeight);
    note(`${name} is too wide`, part.scrollWidth - part.clientWidth);
  }
  return faults;
}"""


def resize(tab, screen):
    tab.page.set_viewport_size({"width": screen.width, "height": screen.height})
    tab.page.evaluate(PRESENT, screen.presenting)
    tab.page.wait_for_function(REDRAWN)


def at_rest(tab, stop):
    """Wait for the stop, and for any model on its page to finish training or replying."""
    tab.page.locator(".lesson h2", has_text=stop.title).wait_for()
    tab.settled().page.locator("x-tick").first.wait_for(state="detached")
    tab.settled()


def states_of(tab, stop):
    """Show a stop on each screen, answer it wrongly on the phone, and show it on each again."""
    at_rest(tab, stop)
    for screen in SCREENS[::2] if stop.veil else SCREENS:  # with no picture, each size once
        resize(tab, screen)
        yield stop, "open", screen
    if stop.ask:
        tab.page.click(f"button.choice[data-choice='{longest_wrong(stop)}']")
        tab.page.locator(".outcome .reason").wait_for()
        at_rest(tab, stop)
        for screen in reversed(SCREENS):
            resize(tab, screen)
            yield stop, "revealed", screen


def walk(tab, lesson):
    """The main stops and the recap by the clicker's key, and then the optional stops by link."""
    tab.open(lesson=lesson.name, present=1)
    for stop in lesson.main_stops + list(lesson.recap):
        yield from states_of(tab, stop)
        tab.page.keyboard.press("PageDown")
    for stop in lesson.stops:
        if stop.optional:
            yield from states_of(tab.open(stop.page, lesson=stop.key, present=1), stop)


def faults_on(tab, screen):
    return tab.page.evaluate(FAULTS, {"phone": screen is PHONE, "spare": screen.spare})


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_stop_fits_every_screen(new_tab, server, name):
    tab = new_tab(server, reduced_motion="reduce")
    faults = [
        (stop.id, state, screen, fault)
        for stop, state, screen in walk(tab, LESSONS[name])
        for fault in faults_on(tab, screen)
    ]
    assert faults == []
