"""A slow experiment's picture fills in, and is whole in the end."""

import re
import threading

import pytest

from explorer.runtime import partial
from explorer.runtime.memo import MEMO
from explorer.ui import component
from tests.pages.visiting import parse, visit


@pytest.fixture
def sketches(monkeypatch):
    """The unfinished pictures. However slow the machine is, each result waits to be drawn."""
    drawn, sketch, turn = [], component.sketch, threading.Semaphore(0)

    def record(picture, *notice):
        sketch(picture, *notice)
        drawn.append(parse(picture))
        turn.release()

    def receive(self, result, _timed):
        self.newest = result
        assert turn.acquire(timeout=120)

    monkeypatch.setattr(component, "sketch", record)
    monkeypatch.setattr(partial.Partial, "receive", receive)
    monkeypatch.setattr(partial, "_interval", lambda: 0.001)
    MEMO.clear()
    return drawn


@pytest.mark.parametrize(
    ("page", "panel", "pending"),
    [
        ("decoding", "cause", "so far"),
        ("decoding", "window", "still to come"),
        ("parallel", "passes", "so far"),
        ("parallel", "compare", "still to come"),
        ("bert-vs-gpt", "blank", "still to come"),
    ],
)
def test_the_picture_comes_before_the_verdict(sketches, page, panel, pending):
    student = visit(page, panel=panel, text="Dogs bark loudly")
    assert sketches
    for sketch in sketches:
        said = sketch.text + "".join(plot.attributes["figure"] for plot in sketch.all("x-plot"))
        assert sketch.all(".picture") and not sketch.all(".verdict")
        assert pending in said and not re.search(r"\bnan\b", said, re.IGNORECASE)
    assert len(student.root.all(".picture")) == 1 and student.verdict
    assert pending not in student.html and not student.app.get("html")


def test_a_crowd_shares_a_fixed_number_of_drawings(monkeypatch):
    done, source, drawn, now = threading.Event(), partial.Partial(), [], 0.0
    done.set()
    monkeypatch.setattr(partial, "monotonic", lambda: now)
    crowd = [partial.Watch(lambda result, _: drawn.append(result), since=0.0) for _ in range(100)]
    monkeypatch.setattr(partial, "_watches", set(crowd))
    for tick in range(101):  # ten seconds
        now = tick / 10
        source.receive(object(), False)
        for watch in crowd:
            with partial.watching(watch):
                source.wait(done, 0)
            partial._watches.add(watch)
    assert len(drawn) == 10 * partial.DRAWINGS_A_SECOND


def test_timed_work_rests_for_each_result_that_can_be_drawn(monkeypatch):
    done, source, rested, now = threading.Event(), partial.Partial(), [], 0.0
    done.set()
    monkeypatch.setattr(partial, "monotonic", lambda: now)
    monkeypatch.setattr(partial, "sleep", lambda _: rested.append(source.newest))
    source.receive("unwatched", True)
    drawn = []
    watch = partial.Watch(lambda result, _: drawn.append(result), since=-1.0, drawn="unwatched")
    with partial.watching(watch):
        for step in range(16):
            now = step / 8
            source.wait(done, 0)
            source.receive(step, True)
    assert drawn == rested == [0, 4, 8, 12]
