"""Controls that show the visitor's current values. Pages call these; views are handed the result."""

from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from explorer.session.run import here
from explorer.session.settings import Number, Sentence, Setting
from explorer.ui import controls
from explorer.ui.markup import join
from explorer.ui.words import say


def control(*settings: Setting[Any]) -> Markup:
    """Each setting's control, with any problem beside it."""
    return join(controls.control(s, here()[s], here().problem(s)) for s in settings)


def sentence(setting: Sentence, *beside: Any) -> Markup:
    """The text box with its examples, and other controls `beside` it."""
    return controls.sentence(setting, here()[setting], *beside, problem=here().problem(setting))


def values(settings: Iterable[Setting[Any]]) -> dict[str, Any]:
    """Settings by name, as keyword arguments for `core`."""
    return {setting.name: here()[setting] for setting in settings}


def in_words(values: Mapping[Number[Any], float]) -> list[str]:
    """The settings that are not at their default, such as "top-k 40"."""
    return [
        f"{say(setting.label).striptags().lower()} {setting.write(value)}"
        for setting, value in values.items()
        if value != setting.default
    ]


def folded(label: str, *settings: Number[Any]) -> Markup:
    """Rare controls in a menu, whose label lists any that are in use."""
    summary = ", ".join(in_words({s: here()[s] for s in settings})).capitalize() or label
    return controls.menu(summary, control(*settings), style="rare")
