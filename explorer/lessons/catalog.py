"""The lessons that this server offers."""

from pathlib import Path

from core.errors import InputError
from explorer.lessons.lesson import Lesson, Stop
from explorer.lessons.reading import read

LECTURE = "lecture"  # a link may name its stops by their id alone
_FILES = Path(__file__).with_name("files")
BUILT_IN = "tour", LECTURE, "chat"
LESSONS = {name: read(_FILES / f"{name}.toml") for name in BUILT_IN}


def offer(lesson: Lesson) -> None:
    if lesson.name in LESSONS:
        raise InputError(f"There is already a lesson named {lesson.name}. Rename {lesson.file}.")
    LESSONS[lesson.name] = lesson


def find(key: str) -> Stop | None:
    """The stop that `tour:mask` names."""
    name, _, id = key.rpartition(":")
    lesson = LESSONS.get(name or LECTURE)
    return next((stop for stop in lesson.route if stop.id == id), None) if lesson else None


def lesson_of(stop: Stop) -> Lesson:
    return LESSONS[stop.lesson]
