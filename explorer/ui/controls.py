"""Controls, as HTML that names the settings it changes. `assets/actions.js` sends the changes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from core.limits import MAX_SEED
from explorer.session import links, state
from explorer.ui.markup import h
from explorer.ui.words import term

if TYPE_CHECKING:
    from core.sampling import Sampler

TEMPERATURES = [step / 10 for step in range(21)]


def button(
    label: Any,
    style: str = "",
    key: str | None = None,
    /,
    *,
    enabled: bool = True,
    id: str | None = None,
    **sets: Any,
) -> Markup:
    """A button that changes settings. `key` presses it from the keyboard."""
    return h(
        f"button.button.{style}",
        label,
        id=id,
        data_set=sets if enabled else None,
        aria_disabled=None if enabled else "true",
        aria_keyshortcuts=key,
        title=key and f"Key: {key.removeprefix('Arrow')}",
    )


def link(page: str, label: Any, style: str = "", /, **sets: Any) -> Markup:
    """A way to another page: as it was left, or else with these settings."""
    return h(
        f"a.{style}", label, href=f"./{page}{links.query(sets)}", data_page=page, data_set=sets
    )


def segments(name: str, label: str, options: Mapping[str, Any], current: str) -> Markup:
    buttons = (
        h("button", text, data_set={name: value}, aria_pressed=str(value == current).lower())
        for value, text in options.items()
    )
    return h("div.segments", buttons, role="group", aria_label=label)


def choose(name: str, label: str, options: Mapping[str, Any]) -> tuple[str, Markup]:
    """A setting and the row of buttons that changes it."""
    current = state.choice(name, options)
    return current, segments(name, label, options, current)


def field(label: Any, control: Markup, style: str = "") -> Markup:
    return h(f"label.field.{style}", h("span", label), control)


def select(
    name: str, label: str, options: Mapping[str, str], current: str, style: str = ""
) -> Markup:
    choices = (h("option", text, value=value) for value, text in options.items())
    return field(label, h("select", choices, name=name, data_value=current), style)


def whole_number(name: str, label: Any, default: int, low: int, high: int) -> tuple[int, Markup]:
    value = state.number(name, default, low, high)
    return value, field(
        label, h("input", type="number", name=name, data_value=value, min=low, max=high)
    )


def whole_numbers(*specs: tuple[str, Any, int, int, int]) -> tuple[list[int], list[Markup]]:
    """Several `whole_number` settings, and their boxes."""
    read = [whole_number(*spec) for spec in specs]
    return [value for value, _ in read], [box for _, box in read]


def slider(
    name: str, label: Any, value: float, span: tuple[float, float, float], shown: Any
) -> Markup:
    """A slider over (low, high, step) that acts while it is dragged."""
    low, high, step = span
    control = h("input", type="range", name=name, data_value=value, min=low, max=high, step=step)
    return field([label, h("b", shown, id=f"{name}-shown")], control, "slider")


def word(name: str, label: Any, default: str = "", hint: str | None = None) -> tuple[str, Markup]:
    value = state.text(name, default)
    box = h("input", type="text", placeholder=hint, **_typed(name, value))
    return value, field(label, box, "word")


def text_box(name: str, label: str, value: str, **attributes: Any) -> Markup:
    """With one row, Enter sends its text."""
    attributes = {"rows": 1, "aria_label": label, "placeholder": label} | attributes
    return h("textarea", **_typed(name, value), **attributes)


def _typed(name: str, value: str) -> dict[str, Any]:
    return {
        "name": name,
        "data_value": value,
        "data_limit": state.limit(name),
        "spellcheck": "false",
    }


def sentence(
    examples: Mapping[str, str], name: str = "text", extra: Any = None
) -> tuple[str, Markup]:
    """The text, its box, and examples one click away. The first example is the default."""
    text = state.text(name, next(iter(examples.values())))
    buttons = (
        h("button", label, data_set={name: example}, aria_pressed=str(example == text).lower())
        for label, example in examples.items()
    )
    box = text_box(name, "Type any text" if name == "text" else "Type a second text", text)
    return text, h("div.sentence", box, h("div.examples", h("span", "Try"), buttons, extra))


def sampler(temperature: float = 0.0) -> tuple["Sampler", Markup]:
    from core.sampling import Sampler  # the header needs this file before torch has loaded

    heat = state.number("temperature", temperature, 0.0, 100.0)
    top_p = state.number("top_p", 1.0, 0.0, 1.0)
    top_k, top_k_box = whole_number("top_k", [term("Top-k"), " (0 is off)"], 0, 0, 10**6)
    seed, seed_box = whole_number("seed", term("Seed"), 0, 0, MAX_SEED)
    return Sampler(heat, top_k, top_p, seed), h(
        "div.sampler",
        slider("temperature", term("Temperature"), heat, (0, 2, 0.1), temperature_in_words(heat)),
        slider("top_p", term("Top-p"), top_p, (0, 1, 0.05), "off" if top_p == 1 else f"{top_p:g}"),
        top_k_box,
        seed_box,
    )


def temperature_in_words(temperature: float) -> str:
    return f"{temperature:g}" if temperature else "0, greedy"


def toolbar(*controls: Any) -> Markup:
    return h("div.toolbar", *controls)
