"""Controls, as HTML that names what it changes. `assets/actions.js` and `inputs.js` send that.

These only draw. `forms.py` gives them the visitor's current values.
"""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from explorer.session.action import Action
from explorer.session.links import query
from explorer.session.settings import Choice, Number, Sentence, Setting, Text
from explorer.ui.markup import h, join
from explorer.ui.words import say

_LARGE_TYPE_CHARS = 160  # a longer text is set smaller


def button(
    label: Any,
    action: Action,
    style: str = "",
    *,
    key: str | None = None,
    enabled: bool = True,
    **attributes: Any,
) -> Markup:
    """`key` presses it from the keyboard."""
    return h(
        f"button.button.{style}",
        label,
        action=action if enabled else None,
        aria_disabled=None if enabled else "true",
        aria_keyshortcuts=key,
        title=key and f"Key: {key.removeprefix('Arrow')}",
        **attributes,
    )


def player(label: str, action: Action, *, id: str, key: str, ms: int, enabled: bool) -> Markup:
    """A button that sends its action every `ms`, until it is pressed again or disabled."""
    labels = h("span.idle", label), h("span.busy", "Pause")
    return button(labels, action, "player", key=key, enabled=enabled, id=id, data_repeat=ms)


def link(
    page: str, label: Any, action: Action | None = None, style: str = "", **attributes: Any
) -> Markup:
    """A way to another page: as it was left, or else set up afresh by `action`."""
    given = {**action.set, **action.do} if action else {}
    address = query({name: raw for name, raw in given.items() if raw is not None})
    return h(
        f"a.{style}", label, href=f"./{page}{address}", data_page=page, action=action, **attributes
    )


def toolbar(*controls: Any, style: str = "", id: str | None = None) -> Markup:
    return h(f"div.toolbar.{style}", *controls, id=id)


def menu(label: Any, *items: Any, style: str = "") -> Markup:
    """Rare controls, folded away behind one word. It opens if one of them has a problem."""
    content = h("div.items", *items)
    troubled = (
        '<span class="problem"' in content
    )  # a visitor's own text is escaped, so cannot match
    return h(f"details.menu.{style}", h("summary", label), content, open=troubled)


def save_menu() -> Markup:
    """`assets/exports.js` fills it, for the picture that is on screen."""
    return h("details.menu.save", h("summary", "Save"), h("div.items", data_filled_by_script=True))


def control(setting: Setting[Any], value: Any, problem: str | None = None) -> Markup:
    """The control that suits a declaration, showing `value`."""
    if isinstance(setting, Choice) and not setting.menu:
        return join(segments(setting, setting.options, value), problem_note(problem))
    if isinstance(setting, Choice):
        return _field(setting, bare_select(setting, setting.options, value), problem=problem)
    if isinstance(setting, Number) and setting.slider:
        return join(slider(setting, value, setting.slider), problem_note(problem))
    if isinstance(setting, Number):
        return number_box(setting, value, setting.range.low, setting.range.high, problem)
    assert isinstance(setting, Text)
    box = h("input", type="text", placeholder=setting.placeholder, **_typed(setting, value))
    return _field(setting, box, "word", problem)


def segments(setting: Setting[Any], options: Mapping[Any, Any], current: Any) -> Markup:
    """A row of buttons, one for each value."""
    buttons = (
        h("button", text, action=setting.to(value), aria_pressed=str(value == current).lower())
        for value, text in options.items()
    )
    return h("div.segments", buttons, role="group", aria_label=setting.label)


def select(setting: Setting[Any], options: Mapping[Any, str], current: Any) -> Markup:
    return _field(setting, bare_select(setting, options, current))


def bare_select(
    setting: Setting[Any], options: Mapping[Any, str], current: Any, **attributes: Any
) -> Markup:
    choices = (h("option", text, value=setting.write(value)) for value, text in options.items())
    return h("select", choices, name=setting.name, data_value=setting.write(current), **attributes)


def number_box(
    setting: Setting[Any], value: float, low: float, high: float | None, problem: str | None = None
) -> Markup:
    written = setting.write(value)
    box = h("input", type="number", name=setting.name, data_value=written, min=low, max=high)
    names = setting.names if isinstance(setting, Number) else {}
    remark = "".join(f" ({number:g} is {name})" for number, name in names.items())
    return _field(setting, box, "number", problem, remark)


def slider(setting: Setting[Any], value: float, span: tuple[float, float, float]) -> Markup:
    """A slider over (low, high, step) that acts while it is dragged."""
    low, high, step = span
    written = setting.write(value)
    track = h(
        "input", type="range", name=setting.name, data_value=written, min=low, max=high, step=step
    )
    return h("label.field.slider", h("span", say(setting.label), shown(setting, value)), track)


def shown(setting: Setting[Any], value: float) -> Markup:
    """The value beside a slider's label."""
    names = setting.names if isinstance(setting, Number) else {}
    return h("b", names.get(value) or setting.write(value), id=f"{setting.name}-shown")


def text_area(setting: Text, value: str, **attributes: Any) -> Markup:
    """With one row, Enter sends its text."""
    usual: dict[str, Any] = {"rows": 1, "aria_label": setting.label, "placeholder": setting.label}
    return h("textarea", **_typed(setting, value), **usual | attributes)


def sentence(
    setting: Sentence, text: str, *beside: Any, problem: str | None = None, point: str = ""
) -> Markup:
    """A page's text box, with its examples. Behind it lies a mirror, which gives it its height."""
    examples = [
        h(
            "button",
            h("b", example.label),
            h("span", example.point or example.text),
            action=setting.to(example.text) | example.action,
        )
        for example in setting.examples
    ]
    mirror = h("div.mirror", dir="auto", data_filled_by_script=True)
    box = h(
        "div.box",
        h(
            "div.typed",
            h(
                "div.sheet",
                mirror,
                text_area(setting, text, dir="auto", data_long=len(text) > _LARGE_TYPE_CHARS),
            ),
        ),
        menu("Examples", examples, style="examples") if examples else None,
    )
    below = problem_note(problem) or (h("p.point", point) if point else None)
    return h("div.sentence", h("div.row", box, *beside), below)


def continued(setting: Sentence, typed: Any, written: Any) -> Markup:
    """Sent with a picture: marks behind the `typed` text, and what was `written` after it."""
    parts = h("span.own", typed), Markup("<wbr>"), h("bdi.written", written)
    return h("div", parts, id=f"{setting.name}-continued", hidden=True)


def problem_note(problem: str | None) -> Markup | None:
    return h("span.problem", problem, role="alert") if problem else None


def _field(
    setting: Setting[Any],
    box: Markup,
    style: str = "",
    problem: str | None = None,
    remark: str = "",
) -> Markup:
    label = h("span", say(setting.label), remark)
    return h(f"label.field.{style}", label, box, problem_note(problem))


def _typed(setting: Text, value: str) -> dict[str, Any]:
    return {
        "name": setting.name,
        "data_value": value,
        "data_limit": setting.limit,
        "data_pause": setting.pause_ms,
        "spellcheck": "false",
        "autocapitalize": "off",
    }
