"""Controls that show the visitor's current values. Pages call these, and views do not."""

from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from core.chat import in_template, is_for_chat
from core.errors import InputError
from explorer.session.run import here
from explorer.session.settings import Number, Sentence, Setting
from explorer.ui import controls, models
from explorer.ui.markup import h, join
from explorer.ui.settings import GPT_MODEL
from explorer.ui.words import say


def control(*settings: Setting[Any]) -> Markup:
    """Each setting's control, with any problem beside it."""
    return join(controls.control(s, here()[s], here().problem(s)) for s in settings)


def sentence(setting: Sentence, *beside: Any) -> Markup:
    """The text box with its examples, and other controls `beside` it."""
    text, problem = here()[setting], here().problem(setting)
    box = controls.sentence(setting, text, *beside, problem=problem, point=_point(setting))
    return join(box, _template_offer(setting) if setting.travels else None)


def _point(setting: Sentence) -> str:
    """What the example in the box shows, if it is one and its own tab is open."""
    example, panel = setting.example(here()[setting]), here().panel
    if example is None:
        return ""
    if panel is None:
        return example.point
    its_tab = example.action.set.get(panel.name, here()[panel]) or panel.default
    return example.point if its_tab == here()[panel] != "code" else ""


def _template_offer(setting: Sentence) -> Markup | None:
    """For a chat model that is given bare text: a button that puts the text in its template."""
    listing, text = here()[GPT_MODEL], here()[setting]
    if not (text.strip() and is_for_chat(listing)):
        return None
    try:
        templated = in_template(models.tokenizer(listing), text)
    except InputError:  # the page says why, when it asks for the model
        return None
    if templated == text:
        return None
    remark = say("This is a chat model. It expects a message inside its [[template]].")
    button = controls.button("Use the template", setting.to(templated), "small")
    return h("p.hint.offer", remark, " ", button)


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
