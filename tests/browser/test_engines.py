"""Each page's main clicks in WebKit, the engine of Safari and of every iPhone, and in Firefox."""

import os
from contextlib import ExitStack

import pytest

from benchmarks.phone import key_of, new_class
from explorer.site import PAGES
from tests.browser.drivers import MissingBrowserError
from tests.browser.engines import ENGINES, window

pytestmark = pytest.mark.slow

PICTURE = "[data-pick] .overlay"
# For each page, in order: a method of Window, its arguments, and words that must then appear.
STEPS = {
    "": [
        ("click", "Next token", "fluent Italian"),
        ("click_on", "footer .scrubber button", "In this head"),
        ("type", "The capital of France is", "8.5%"),
        ("click_on", ".attention h2 a", "Mask auditor"),
    ],
    "tokens": [
        ("type", "1234567", "into 3 tokens"),
        ("click", "Compare tokenizers", "needs the fewest"),
        ("click", "Neighbours", "at 0.71"),
    ],
    "mask": [
        ("click_on", PICTURE, 0.5, 0.75, "heavy may read 5 of the 6"),
        ("press", "ArrowUp", "ArrowUp", "ArrowUp", "robot may read 2"),
        ("click", "2 Mask", "the other 4 into −∞"),
        ("reload", "the other 4 into −∞"),
        ("click", "What do heads do?", "came next last time"),
        ("click", "Leak test", "Nothing leaks"),
        ("click", "Share", "Copy link"),
    ],
    "decoding": [
        ("type", "Paris", "word", "␣Paris is 5th, at 3.2%"),
        ("click", "Next token", "France is the"),
        ("press", "ArrowRight", "ArrowRight", "France is the capital of"),
        ("click", "Roll dice", "The roll landed"),
    ],
    "parallel": [
        ("click_on", PICTURE, 0.5, 0.05, "ranked it 1,614th"),
        ("click", "Two texts", "3.42 against 5.43"),
    ],
    "inside": [
        ("click_on", ".block .feeding", "sees one token at a time"),
        ("click", "Embed", "Each id becomes a vector"),
    ],
    "bert-vs-gpt": [
        ("click", "Parameter ledger", "add up to the last parameter"),
        ("click", "Blank a word", "changes nothing"),
    ],
    "kv-cache": [
        ("type", 131072, "tokens", "16 GiB"),
        ("click", "Watch it fill", "right to the byte"),
    ],
    "train": [
        ("click", "One step", "Step 1"),
        ("click", "The twins", "start equal"),
        ("click", "One step, slowly", "each one is a token"),
    ],
    "chat": [
        ("type", "Say hello.", "message", "Say hello."),
        ("reload", "Say hello."),
        ("click", "Why it works", "become an assistant"),
    ],
}
SAYS = "(words) => document.querySelector('main').textContent.includes(words)"


@pytest.fixture(scope="module", params=ENGINES)
def tab(request, server):
    with ExitStack() as stack:
        try:
            opened = stack.enter_context(window(request.param, server.url))
        except MissingBrowserError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield opened


@pytest.mark.parametrize("path", PAGES)
def test_the_main_clicks(tab, path):
    assert tab.open(path).texts("h1") == [PAGES[path].title]
    for method, *arguments, words in STEPS[path]:
        getattr(tab, method)(*arguments).wait_for(SAYS, words)


def test_a_phone_votes_and_sees_the_reveal(tab, server):
    press = "(selector) => (found = document.querySelector(selector)) && !found.click()"
    tab.go("teach").run("(key) => { document.forms[0].key.value = key }", key_of(server))
    tab.wait_for(press, "button")
    tab.wait_for(SAYS, "Start a new class")
    code = new_class(server, "lecture")
    tab.open("mask", teach=code, lesson="rule").go("join", code=code)
    tab.wait_for(press, "button[data-choice=all]")
    tab.wait_for(SAYS, "Counted.")
    assert tab.open("mask", teach=code).click("Reveal").texts("[data-choice=all] .votes") == ["1"]
    tab.go("join", code=code).wait_for("() => !!document.querySelector('x-plot svg')")
    tab.wait_for("() => !!document.querySelector('.reason.own')")
    assert tab.open(lesson="rule").texts(".choice.wrong")  # it is in the student's progress now


@pytest.mark.parametrize("fault", ["throw Error('on purpose')", "Promise.reject('on purpose')"])
def test_a_script_error_is_noticed(tab, fault):
    add_script = (
        "(text) => { document.body.appendChild(document.createElement('script')).text = text }"
    )
    tab.open().run(add_script, fault)
    with pytest.raises(AssertionError, match="on purpose"):
        tab.wait_for("() => false")
