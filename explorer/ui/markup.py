"""Small pieces of HTML. Whatever is not already Markup is escaped, so a user's text stays text."""

import html
import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from core.text.labels import SPACE
from explorer.session.action import Action
from explorer.session.settings import Position

if TYPE_CHECKING:  # the first paint needs this file before transformers has loaded
    from core.text.tokens import Tokens

NOTHING = Markup()
_VOID = "input", "img", "link", "meta"
_KIND_HELP = {
    "special": "A special token: a signal to the model, not ordinary text",
    "unknown": "This is not in the model's vocabulary",
    "partial": "One piece of a character",
}


def h(tag: str, /, *children: Any, action: Action | None = None, **attributes: Any) -> Markup:
    """An element: `h("p.note", "Hello", id="x")`. A child may be a list; None is left out.

    A click on it sends its `action`.
    """
    name, *classes = tag.split(".")
    if action:
        attributes["data_action"] = action.as_json()
    opening = f'{name} class="{" ".join(classes).strip()}"' if classes else name
    for key, value in attributes.items():
        if value is not None and value is not False:
            written = "" if value is True else _attribute(value)
            opening += f" {key.rstrip('_').replace('_', '-')}='{written}'"
    return Markup(f"<{opening}>" if name in _VOID else f"<{opening}>{_join(children)}</{name}>")


def _attribute(value: Any) -> str:
    if isinstance(value, dict | list):
        value = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return html.escape(str(value), quote=False).replace("'", "&#39;")  # JSON keeps its " short


def _join(children: Iterable[Any]) -> str:
    parts: list[str] = []
    for child in children:
        if type(child) is Markup:
            parts.append(child)
        elif child is None or child is False:
            continue
        else:
            parts.append(escape(child) if isinstance(child, str | int | float) else _join(child))
    return "".join(parts)


def join(*children: Any) -> Markup:
    return Markup(_join(children))


def chip(
    label: str,
    style: str = "",
    *,
    under: Any = None,
    shade: float | None = None,
    action: Action | None = None,
    title: str | None = None,
) -> Markup:
    """A token. `shade` tints it from 0 to 1; with an `action` it is a button."""
    text = Markup(str(escape(label)).replace(SPACE, f"<i>{SPACE}</i>"))
    return h(
        f"{'button' if action else 'span'}.chip.{style}",
        h("bdi", text, dir="ltr"),
        None if under is None else h("small", under),
        style=None if shade is None else f"--shade:{shade:.2f}",
        action=action,
        aria_pressed="true" if action and "selected" in style else None,
        title=title,
    )


def token(tokens: "Tokens", at: int, style: str = "", **options: Any) -> Markup:
    kind = tokens.kinds[at]
    options.setdefault("title", _KIND_HELP.get(kind))
    return chip(tokens.labels[at], f"{style} {kind}" if kind != "text" else style, **options)


def strip(chips: Iterable[Markup], label: str, style: str = "") -> Markup:
    """Chips in token order. It is one stop for the Tab key, and arrow keys move within it."""
    inner = Markup(_join(chips).replace("<button", "<button tabindex='-1'"))  # text is escaped
    return h(f"div.strip.{style}", inner, role="group", aria_label=label, tabindex=0)


def pick_token(tokens: "Tokens", setting: Position, selected: int, style: str = "") -> Markup:
    chips = list(_pickable(tokens, setting))
    chips[selected] = token(tokens, selected, "selected", action=setting.to(selected))
    return strip(chips, setting.label, style)


@lru_cache(maxsize=8)
def _pickable(tokens: "Tokens", setting: Position) -> tuple[Markup, ...]:
    return tuple(token(tokens, at, action=setting.to(at)) for at in range(len(tokens)))


def picture(*parts: Any, style: str = "", id: str | None = None) -> Markup:
    """A view's one picture. It takes the height that the rest of the screen leaves."""
    return h(f"div.picture.{style}", *parts, id=id)


def meter(label: Markup, share: float, text: str, style: str = "") -> Markup:
    """A label, a bar from 0 to 1, and the number in words."""
    bar = h("span.bar", style=f"--share:{share:.3f}")
    return h(f"div.meter.{style}", h("span", label), bar, h("span.value", text))


def stats(*figures: Markup, style: str = "") -> Markup:
    return h(f"div.stats.{style}", figures)


def stat(value: Any, label: Any) -> Markup:
    return h("div.stat", h("b", value), h("span", label))


def more(count: int, what: str = "more") -> Markup | None:
    """What stands in for the rest of a list, if there is any."""
    return h("span.more", f"{count:,} {what}") if count > 0 else None


def to_come(what: str) -> Markup:
    """What stands in for a part of a picture until the model has run for it."""
    return h("p.to-come", f"{what}: still to come")


def heading(*text: Any, style: str = "") -> Markup:
    return h(f"h2.{style}", *text)


def columns(*cells: Any, style: str = "even", id: str | None = None) -> Markup:
    return h(f"div.columns.{style}", (h("div", cell) for cell in cells if cell), id=id)


def table(
    title: str, head: Sequence[Any], rows: Iterable[Sequence[Any]], style: str = ""
) -> Markup:
    """A table that can be saved as CSV."""
    body = (h("tr", h("th", row[0], scope="row"), (h("td", x) for x in row[1:])) for row in rows)
    content = h("thead", h("tr", (h("th", x, scope="col") for x in head))), h("tbody", body)
    return h(
        f"figure.table.{style}",
        h("div.scroll", h("table", content), tabindex=0, role="group", aria_label=title),
        data_name=title,
    )


def pairs(inputs: list[Markup], targets: list[Markup], id: str | None = None) -> Markup:
    """Inputs above their targets."""
    stacked = (h("div", pair) for pair in zip(inputs, targets, strict=True))
    names = h("div.names", h("span", "input"), h("span", "target"))
    return h(
        "div.pairs.scroll",
        names,
        stacked,
        id=id,
        tabindex=0,
        role="group",
        aria_label="Inputs above their targets",
    )
