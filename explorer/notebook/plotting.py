"""Choosing the figure that suits a result."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import plotly.graph_objects as go

from core.attention import Attention
from core.blanks import Filled
from core.decoding import Step
from core.decoding_checks import Filling, Forgetting, Race
from core.errors import InputError
from core.inside import Lens
from core.leaks import Leak
from core.parallel_checks import PrefixCheck
from core.predictions import Predictions
from core.training import Run
from explorer.notebook import results

# For each kind of result: what makes it, and what draws it.
_KINDS: dict[type, tuple[str, Callable[..., go.Figure]]] = {
    Attention: ("attend", results.attention),
    Predictions: ("predict_all", results.predictions),
    Step: ("one step of decode", results.step),
    list: ("a list of its steps", results.steps),
    Leak: ("leak_test", results.leak),
    Lens: ("logit_lens", results.lens),
    Forgetting: ("shrink_window", results.forgetting),
    Filling: ("fill_cache", results.filling),
    Race: ("race_cache", results.race),
    PrefixCheck: ("prefix_check", results.prefixes),
    Filled: ("fill_blank", results.blank),
    Run: ("a training Run", results.training),
}


def plot(result: object, **options: Any) -> go.Figure:
    """A Plotly figure of a result from `core`, as the app would draw it.

    For `attend`, give the `layer` and `head` (None is the layer's mean), and a `stage`: "scores",
    "masked" or "weights". `fill_blank` needs its `model`, and `logit_lens` its `model` and
    `traced`, because their results hold token ids without labels.
    """
    if isinstance(result, Iterator | tuple):
        result = list(result)
    is_other_list = isinstance(result, list) and {type(item) for item in result} != {Step}
    if type(result) not in _KINDS or is_other_list:
        makers = ", ".join(maker for maker, _ in _KINDS.values())
        raise InputError(
            f"plot cannot draw this {type(result).__name__}. It takes what these give: {makers}."
        )
    maker, draw = _KINDS[type(result)]
    signature = inspect.signature(draw)
    try:
        signature.bind(result, **options)
    except TypeError as error:
        names = ", ".join(f"{name}=" for name in list(signature.parameters)[1:]) or "no options"
        raise InputError(f"For {maker}, plot takes {names} ({error}).") from None
    return draw(result, **options)
