"""Rehearsing lessons while the server is idle, so that a class finds their results ready."""

import logging
import threading
from collections.abc import Iterable
from queue import SimpleQueue

from explorer.lessons.lesson import Lesson
from explorer.lessons.rehearsal import rehearse

_waiting: SimpleQueue[Lesson] = SimpleQueue()


def begin(lessons: Iterable[Lesson]) -> None:
    """Have these lessons prepared, in turn. What is still remembered costs next to nothing."""
    for lesson in lessons:
        _waiting.put(lesson)


def _prepare() -> None:
    while True:
        lesson = _waiting.get()
        for stop in lesson.main_stops:
            try:
                for revealed in (False, True) if stop.ask else (False,):
                    rehearse(stop, revealed=revealed, download=False, notice=lambda *_: None)
            except Exception:
                logging.getLogger("explorer").exception("Preparing %s failed", stop.key)
        print(f"The lesson “{lesson.title}” is prepared.", flush=True)


threading.Thread(target=_prepare, name="preparing", daemon=True).start()
