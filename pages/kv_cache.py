"""KV-cache calculator: how much memory does it take to remember a conversation?"""

import json

from markupsafe import Markup

from core.decoding_checks import Filling, fill_cache, race_cache
from core.kv.config import MAX_CONFIG_BYTES, read_config
from core.kv_memory import (
    CacheLayout,
    UnknownFamilyError,
    custom_layout,
    layout_of_json,
    layout_of_model,
)
from explorer.runtime.jobs import compute
from explorer.session import run
from explorer.ui import controls, forms, frames, models, reference
from explorer.ui.component import NeedsAnswer, show
from explorer.ui.filling import filling
from explorer.ui.markup import join
from explorer.ui.settings import GPT_MODEL
from explorer.ui.uploads import paste_or_upload
from explorer.views.kv_cache import experiments, growth, picture, sample
from explorer.views.kv_cache import settings as s
from explorer.views.kv_cache.subjects import Load, Subject, offer_custom, preset

here = run.here()
panel, source = here[s.PANEL], here[s.SOURCE]


def sized(config: str) -> CacheLayout:
    try:
        return compute(layout_of_json, config, slow=True)
    except UnknownFamilyError as error:
        remark, button = offer_custom(error.sizes)
        raise NeedsAnswer(f"{error} {remark}", button) from None


def read_upload(data: bytes, _encoding: str | None) -> str:
    config = json.dumps(read_config(data))
    sized(config)  # a file that cannot be sized replaces nothing
    return config


def subject() -> Subject:
    if source == "preset":
        return preset(here[s.PRESET])
    if source == "config":
        return Subject("Your config", sized(here[s.CONFIG]))
    layers, heads, kv_heads, head_size, window = (here[size] for size in s.SIZES)
    return Subject("Your model", custom_layout(layers, heads, kv_heads, head_size, window or None))


def calculator() -> None:
    loads = s.TOKENS, s.BATCH, s.DTYPE, s.GPU
    show(
        controls.toolbar(
            forms.control(s.SOURCE, *[s.PRESET] if source == "preset" else []),
            forms.control(*loads[:-1] if panel == "compare" else loads),
            id="load",
        ),
        controls.toolbar(forms.control(*s.SIZES)) if source == "custom" else None,
        controls.toolbar(forms.control(*s.VERSUS), id="versus") if panel == "compare" else None,
    )
    if source == "config":
        paste_or_upload(s.CONFIG, read_upload, MAX_CONFIG_BYTES)
    own, load = subject(), Load(**forms.values(loads))
    if panel == "size":
        drawn = picture.answer(own, load)
    else:
        names = dict.fromkeys(here[versus] for versus in s.VERSUS)
        others = [preset(name) for name in names if name not in ("none", own.title)]
        drawn = growth.comparison((own, *others), load)
    show(drawn, picture.hints(own.layout, load, from_file=source == "config"))


def real_cache() -> tuple[Filling, CacheLayout]:
    model = models.gpt()
    return compute(fill_cache, model, here[s.TEXT], slow=True), compute(layout_of_model, model)


def watch_it_fill() -> None:
    found, layout = real_cache()
    last = len(found.measured_bytes) - 1
    step = here.index(s.WRITTEN, last + 1, min(1, last))

    def moving_parts(at: int) -> tuple[Markup, ...]:
        return experiments.next_token(found, at), *experiments.fill(found, layout, at)

    button, sizes, *rest = moving_parts(step)
    show(controls.toolbar(button, controls.slider(s.WRITTEN, step, (0, last, 1)), sizes), rest)
    frames.offer(
        lambda: (
            (s.WRITTEN.to(at), join(moving_parts(at), controls.shown(s.WRITTEN, at)))
            for at in range(last + 1)
        )
    )


if panel in ("size", "compare"):
    calculator()
else:
    show(forms.sentence(s.TEXT, models.picker(GPT_MODEL)))
match panel:
    case "fill":
        watch_it_fill()
    case "race":
        with filling(lambda part: experiments.race(part, whole=False)):
            raced = compute(race_cache, models.gpt(), here[s.TEXT], slow=True)
        show(experiments.race(raced))
    case "code":
        reference.code(*sample.sample(here[GPT_MODEL], here[s.TEXT], *real_cache()))
