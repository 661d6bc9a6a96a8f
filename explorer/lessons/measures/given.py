"""What a stop gives its measure: its settings, its model and its choices."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from core.network.model import Model
from explorer.lessons.lesson import Stop, as_address
from explorer.session.commands import Command
from explorer.session.settings import Setting
from explorer.ui import models
from explorer.ui.settings import BERT_MODEL, GPT_MODEL

T = TypeVar("T")
Measured = tuple[str, dict[str, Any]]  # the name of the right choice, and each {field}'s value


def before(stop: Stop, setting: Setting[T]) -> T:
    """A setting's value while the question is open."""
    return _value(stop.setup, setting)


def after(stop: Stop, setting: Setting[T]) -> T:
    """Its value at the reveal."""
    return _value(stop.setup | stop.after, setting)


def _value(table: Mapping[str, Any], setting: Setting[T]) -> T:
    raw = as_address(table).get(setting.name)
    return setting.default if raw is None else setting.parse(raw)


def argument(stop: Stop, command: Command) -> Any:
    """What the reveal gives to one of the page's commands."""
    return command.parse(as_address(stop.do)[command.name])


def gpt(stop: Stop) -> Model:
    return models.model(after(stop, GPT_MODEL))


def bert(stop: Stop) -> Model:
    return models.model(after(stop, BERT_MODEL))


def text(stop: Stop) -> str:
    """The stop's own text. The default would differ from page to page, so it must give one."""
    return as_address(stop.setup | stop.after)["text"]


def best_choice(stop: Stop, score: Callable[[str], float]) -> str:
    """The name of the choice whose words score highest."""
    return max(stop.choices, key=lambda name: score(stop.choices[name].says))


def choice_saying(stop: Stop, number: int) -> str:
    """The name of the choice that starts with this number, or else the number itself."""
    saying = {said.split()[0]: name for name, (said, _) in stop.choices.items()}
    return saying.get(str(number), str(number))
