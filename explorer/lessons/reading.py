"""Reading a lesson file. It is data: nothing in it is run, and each mistake is named."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize

from core.errors import InputError
from explorer.lessons.lesson import RECAP, Choice, Lesson, Stop, recap_of
from explorer.site import PAGES

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_STOPS = 200
MAX_WORDS_CHARS = 2_000
MAX_CHOICES = 6
RESTART = "restart"  # in a link, where a stop's id would stand
SHOWN = "shown"  # the answer of someone who revealed without choosing
_MOST_MISTAKES = 10
_NAME = re.compile(r"[\w-]{1,60}")

_KINDS = {
    str: "a text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table, such as { name = … }",
    list: "a list of stops, each under a line [[stop]]",
}
_LESSON = {"format": int, "title": str, "about": str, "minutes": int, "language": str, "stop": list}
_STOP = {
    **dict.fromkeys(("id", "title", "page", "look", "ask", "answer", "measure"), str),
    **dict.fromkeys(("explain", "remember"), str),
    **dict.fromkeys(("setup", "choices", "after", "do"), dict),
    **dict.fromkeys(("veil", "optional"), bool),
}
Mistakes = Iterator[tuple[str, str]]  # each a field, and what is wrong with it


def read(path: Path) -> Lesson:
    """The lesson in a file. `pages.mistakes_in` checks its settings, as that needs torch."""
    given = _parse(path)
    found = [f"{path}, field “{name}”: {what}" for name, what in _lesson_mistakes(given)]
    ids: set[str] = set()
    for number, entry in enumerate([] if found else given["stop"], 1):
        found += [mistake(path, number, entry.get("id"), *one) for one in _mistakes(entry, ids)]
    refuse(found)
    name = normalize("NFC", path.stem)
    stops = tuple(_stop(name, entry) for entry in given.pop("stop"))
    del given["format"]
    return Lesson(name, str(path), stops=stops, recap=recap_of(name, stops), **given)


def mistake(file: Path | str, number: int, id: object, field: str, what: str) -> str:
    named = f" (“{id[:60]}”)" if isinstance(id, str) else ""
    return f"{file}, stop {number}{named}, field “{field[:60]}”: {what}"


def refuse(mistakes: list[str]) -> None:
    """Raise an error that lists the mistakes, if there are any."""
    if mistakes:
        more = len(mistakes) - _MOST_MISTAKES
        rest = [f"… and {more:,} more."] if more > 0 else []
        raise InputError("\n".join(mistakes[:_MOST_MISTAKES] + rest))


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes.")
        return tomllib.loads(re.sub("\r\n?", "\n", data.decode(json.detect_encoding(data))))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not Unicode text. Save it as plain text, in UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. It must be plain text, with straight quotes "
            "and ordinary spaces between the fields."
        ) from None


def _lesson_mistakes(given: Mapping[str, Any]) -> Mistakes:
    if given.get("format") != FORMAT:
        yield "format", f"This version reads files that start with the line: format = {FORMAT}"
    elif wrong := list(_kind_mistakes(given, _LESSON, "title", "stop")):
        yield from wrong
    elif not all(isinstance(entry, dict) for entry in given["stop"]):
        yield "stop", f"It must be {_KINDS[list]}."
    elif len(given["stop"]) > MAX_STOPS:
        yield "stop", f"A lesson can have at most {MAX_STOPS} stops."
    elif all(entry.get("optional") for entry in given["stop"]):
        yield "stop", "At least one stop must not be optional."


def _kind_mistakes(given: Mapping[str, Any], kinds: Mapping[str, type], *needed: str) -> Mistakes:
    yield from ((name, "It is missing or empty.") for name in needed if not given.get(name))
    for name, value in given.items():
        if name not in kinds:
            yield name, f"There is no such field. The fields are {', '.join(kinds)}."
        elif type(value) is not kinds[name]:
            yield name, f"It must be {_KINDS[kinds[name]]}."
        elif isinstance(value, str) and len(value) > MAX_WORDS_CHARS:
            yield name, f"It must be at most {MAX_WORDS_CHARS:,} characters long."


def _mistakes(entry: Mapping[str, Any], ids: set[str]) -> Mistakes:
    if wrong := list(_kind_mistakes(entry, _STOP, "id", "title")):
        yield from wrong
        return
    id = entry["id"]
    if not _NAME.fullmatch(id) or id == RESTART or id.startswith(RECAP):
        yield "id", f"Use up to 60 letters, digits and hyphens, but not {RESTART} or {RECAP}…"
    if id in ids:
        yield "id", "An earlier stop has the same id."
    ids.add(id)
    if entry.get("page", "") not in PAGES:
        yield "page", f'It must be "" for the home page, or one of {", ".join(list(PAGES)[1:])}.'
    for table in "setup", "after", "do":
        for name, value in entry.get(table, {}).items():
            if not isinstance(value, str | int | float):
                yield f"{table}.{name}", "It must be a text in quotes, or a number."
    if entry.get("ask"):
        yield from _question_mistakes(entry)
    else:
        needing = "choices", "answer", "measure", "explain", "after", "do", "veil"
        yield from ((name, "It needs a question, in “ask”.") for name in needing if entry.get(name))


def _question_mistakes(entry: Mapping[str, Any]) -> Mistakes:
    choices = entry.get("choices", {})
    if not 2 <= len(choices) <= MAX_CHOICES:
        yield "choices", f"A question needs 2 to {MAX_CHOICES} choices."
        return
    for name, said in choices.items():
        if not _NAME.fullmatch(name) or name == SHOWN:
            yield f"choices.{name}", f"Name it with letters, digits and hyphens, but not {SHOWN}."
        texts = _listed(said)
        short = all(isinstance(text, str) and len(text) <= MAX_WORDS_CHARS for text in texts)
        if not (len(texts) in (1, 2) and short and texts[0]):
            yield (
                f"choices.{name}",
                'It must be "its words", or ["its words", "why it is wrong"], each of at most '
                f"{MAX_WORDS_CHARS:,} characters.",
            )
    if ("answer" in entry) == ("measure" in entry):
        yield "answer", "Give either the right choice here, or a “measure” that finds it."
    elif "answer" in entry and entry["answer"] not in choices:
        yield "answer", f"It must name one of the choices: {', '.join(choices)}."


def _listed(said: Any) -> list[Any]:
    return said if isinstance(said, list) else [said]


def _stop(lesson: str, entry: Mapping[str, Any]) -> Stop:
    choices = {name: Choice(*_listed(said)) for name, said in entry.get("choices", {}).items()}
    return Stop(lesson, **{**entry, "choices": choices})
