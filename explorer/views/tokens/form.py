"""The row of boxes above the tabs that are about embeddings."""

from collections.abc import Mapping

from markupsafe import Markup

from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.markup import h


def form(boxes: Markup, switch: Markup, examples: Mapping[str, Action] | None = None) -> Markup:
    """`switch` chooses the model. Each of the `examples` is a label, with what it sets up."""
    buttons = [h("button", label, action=action) for label, action in (examples or {}).items()]
    menu = controls.menu("Examples", buttons) if buttons else None
    return h("div.toolbar.embedding-form", boxes, h("div.last", menu, switch))
