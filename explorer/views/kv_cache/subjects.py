"""What the calculator sizes: a model, and the load on it."""

from dataclasses import dataclass

from markupsafe import Markup

from core.kv_memory import PRESETS, CacheLayout, cache_layout
from explorer.runtime.memo import remembered
from explorer.ui.controls import button
from explorer.views.kv_cache import settings as s

GIB = 2**30


@dataclass(frozen=True)
class Subject:
    title: str
    layout: CacheLayout
    parameters: int | None = None


@dataclass(frozen=True)
class Load:
    tokens: int
    batch: int
    dtype: str
    gpu: int  # in GiB


@remembered
def preset(name: str) -> Subject:
    return Subject(name, cache_layout(PRESETS[name].config), PRESETS[name].parameters)


def offer_custom(sizes: dict[str, int]) -> tuple[str, Markup]:
    """For an unknown family's `sizes`: a remark, and the button that fills them in."""
    names = {s.LAYERS: "layers", s.HEADS: "heads", s.HEAD_SIZE: "head size"}
    missing = [name for setting, name in names.items() if setting.name not in sizes]
    remark = "If its layers are all alike, Custom sizes can do it."
    if missing:
        remark += f" You will have to fill in the {' and the '.join(missing)} yourself."
    given = {"kv_heads": sizes["heads"]} | sizes if "heads" in sizes else sizes
    action = s.SOURCE.to("custom")
    for setting in s.SIZES:
        action |= setting.to(given.get(setting.name, setting.default))
    return remark, button("Fill in Custom sizes from the file", action)
