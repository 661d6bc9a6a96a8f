"""What stands above every page: navigation, model pickers, tabs and presenting."""

from markupsafe import Markup

from explorer.session.run import here
from explorer.site import Page
from explorer.ui import controls, models
from explorer.ui.markup import h, join
from explorer.ui.navigation import navigation, title
from explorer.ui.settings import (
    PRESENTING,
    REFERENCE_TABS,
    REVEALED,
    ModelChoice,
)


def header(page: Page, *buttons: Markup | None) -> Markup:
    declared = here().visit.declared[page.path].settings
    tools = (
        [models.picker(m) for m in map(declared.get, page.models) if isinstance(m, ModelChoice)],
        buttons,
        controls.button("Present", PRESENTING.to(True) | REVEALED.reset(), "quiet present"),
    )
    return join(navigation(page, tools), title(page, _tabs()))


def stop_button() -> Markup | None:
    """A way out of a slow experiment: back to the page's main picture."""
    panel = here().panel
    if panel is None or here()[panel] == panel.default:
        return None
    return controls.button("Stop", panel.reset())


def open_tab() -> str | None:
    panel = here().panel
    return here()[panel] if panel else None


def _tabs() -> Markup | None:
    panel = here().panel
    if panel is None:
        return None

    def tab(name: str) -> Markup:
        pressed = "true" if name == here()[panel] else "false"
        action = panel.to(name) | REVEALED.reset()
        return h("button", panel.options[name], action=action, aria_pressed=pressed)

    views = [tab(name) for name in panel.options if name not in REFERENCE_TABS]
    return join(
        h("div.tabs", views, role="group", aria_label="Views"),
        h("div.tabs.reference", map(tab, REFERENCE_TABS), controls.save_menu()),
    )
