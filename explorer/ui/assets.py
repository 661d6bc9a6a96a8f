"""Our styles and scripts, and Plotly's, as a browser or a file that stands alone needs them."""

import base64
import re
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

ASSETS = Path(__file__).parents[1] / "assets"
TRACE_TYPES = "scatter", "bar", "heatmap"  # all that a figure on a page may use

_IMPORT = re.compile(r'\b(?:import|from) ?"(\.\.?/[^"]+\.js)"')
_REGISTRY = re.compile(r"\.register\(\[((?:[\w$]+\(\),)+[\w$]+\(\))\]\)")
_PLOTLY_MODULE = re.compile(r"var ([\w$]+)=[\w$]+\(\([\w$]+,[\w$]+\)=>\{")


def style_sheet() -> str:
    """`styles.css` with all that it imports, and its icon: it asks for no other file."""
    icon = base64.b64encode((ASSETS / "icon.svg").read_bytes()).decode()
    whole = re.sub(r'@import "(.+?)";', lambda rule: _read(rule[1]), _read("styles.css"))
    return whole.replace("url(icon.svg)", f"url(data:image/svg+xml;base64,{icon})")


def _read(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def imported_by(module: Path) -> list[Path]:
    """A JavaScript module, and all that must be fetched before it can run."""
    found = [module.resolve()]
    for path in found:  # the list grows meanwhile
        for name in _IMPORT.findall(path.read_text(encoding="utf-8")):
            if (needed := (path.parent / name).resolve()) not in found:
                found.append(needed)
    return found


def links(module: str) -> Markup:
    """For an HTML page: fetch the styles, a module and all its imports in one round trip.

    A browser that is too old for them is told so.
    """
    root = ASSETS.resolve()
    names = [path.relative_to(root).as_posix() for path in imported_by(ASSETS / module)]
    preloads = [Markup('<link rel="modulepreload" href="assets/{}">').format(n) for n in names]
    check = Markup(f"<script>{_read('too_old.js')}</script>")
    return (
        check + Markup('<link rel="stylesheet" href="assets/styles.css">') + Markup().join(preloads)
    )


def plotly_script() -> str:
    """The script in Plotly's package, without the maps and 3-D that are three quarters of it.

    It is a list of modules, each after those that it needs, and then a line that registers every
    kind of trace. The kinds that we use come first, so the list can end there. A script that is
    laid out otherwise stays whole.
    """
    whole = files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8")
    named = [re.search(rf'name[:=]"{kind}"', whole) for kind in TRACE_TYPES]
    registry = _REGISTRY.search(whole)
    if registry is None or not all(named):
        return whole
    starts = {found[1]: found.start() for found in _PLOTLY_MODULE.finditer(whole)}
    kinds = {call: starts.get(call.removesuffix("()"), -1) for call in registry[1].split(",")}
    if -1 in kinds.values():
        return whole
    needed = max(found.start() for found in named if found)
    last = min(at for at in kinds.values() if at > needed)
    cut = min(at for at in starts.values() if at > last)
    ending = max(at for at in starts.values() if at < registry.start())
    kept = ",".join(call for call, at in kinds.items() if at < cut)
    return whole[:cut] + whole[ending : registry.start(1)] + kept + whole[registry.end(1) :]
