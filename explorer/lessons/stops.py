"""The lesson's stops, read from lesson.toml."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from core.catalog import BERT, GPT2

LESSON_MODELS = GPT2.name, BERT.name, "EleutherAI/pythia-70m"


@dataclass(frozen=True)
class Stop:
    id: str
    title: str
    page: str
    look: str
    ask: str
    choices: dict[str, list[str]]  # name: [what it says, why it is wrong if it is]
    explain: str
    answer: str | None = None  # if None, the measure gives it
    measure: str | None = None
    setup: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)  # what changes once it is answered
    do: dict[str, Any] = field(default_factory=dict)  # the page's commands that run then
    veil: bool = False  # the picture would give the answer away

    @property
    def number(self) -> int:
        return list(STOPS).index(self.id) + 1

    def neighbour(self, offset: int) -> "Stop | None":
        at = self.number - 1 + offset
        return list(STOPS.values())[at] if 0 <= at < len(STOPS) else None


_FILE = files("explorer.lessons").joinpath("lesson.toml").read_text(encoding="utf-8")
STOPS = {entry["id"]: Stop(**entry) for entry in tomllib.loads(_FILE)["stop"]}
