"""What a click asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Action:
    """Settings to change, then commands to carry out. Join two with `|`."""

    set: Mapping[str, str | None] = field(default_factory=dict)  # None restores the default
    do: Mapping[str, str] = field(default_factory=dict)  # each command, with its argument

    def __or__(self, other: "Action") -> "Action":
        return Action({**self.set, **other.set}, {**self.do, **other.do})

    def __bool__(self) -> bool:
        return bool(self.set or self.do)

    def as_json(self) -> dict[str, Any]:
        return {part: dict(named) for part, named in vars(self).items() if named}

    @staticmethod
    def from_json(sent: Mapping[str, Any]) -> "Action":
        """An action from a browser, which may send anything."""
        values, commands = as_dict(sent.get("set")), as_dict(sent.get("do"))
        return Action(
            {name: None if raw is None else str(raw) for name, raw in values.items()},
            {name: str(raw) for name, raw in commands.items()},
        )


def as_dict(sent: object) -> dict[str, Any]:
    return sent if isinstance(sent, dict) else {}
