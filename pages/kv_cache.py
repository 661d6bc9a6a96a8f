"""KV-cache calculator: how much memory does it take to remember a conversation?"""

from core.decoding_checks import fill_cache
from core.kv.layers import Factors
from explorer.runtime import jobs
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import models, picker
from explorer.ui.panels import panels
from explorer.views import kv_cache, kv_experiments, kv_inputs, samples

WHY = """\
Under the [[causal]] mask, a new [[token]] cannot change anything before it. So each earlier
token's [[key]] and [[value]] stay valid, in every layer, and can be kept. That is the KV cache.
BERT cannot have one: there, a new token changes them all.

The new token still computes its own [[query]], key, value and feed-forward. Only the earlier
tokens' work is saved.

The cache's size follows the key/value heads, which several [[heads]] may share. Models also
shrink it by reading only a window, or by storing one compressed vector. Real servers reserve
more than this least amount. 1 GiB is 1,024³ bytes; 1 GB is 1,000³."""
FORMULA = r"""\text{bytes} = \text{layers} \times 2 \times \text{key/value heads}
\times \text{head size} \times \text{tokens} \times \text{batch} \times \text{bytes a number}"""

terms: tuple[Factors, ...] = ()
total = 0
with ui.explained():
    subject = kv_inputs.choose_subject()
    load, boxes = kv_inputs.choose_load()
    ui.show(kv_cache.picture(subject, load, boxes))
    terms = subject.layout.terms(load.tokens, load.batch, load.dtype)
    total = subject.layout.bytes(load.tokens, load.batch, load.dtype)


def code() -> samples.Sample:
    text = state.text("text", kv_experiments.EXAMPLES["A fact"])
    filling = jobs.compute(fill_cache, models.gpt(), text, slow=True)
    return samples.cache_size(picker.chosen(), text, filling.measured_bytes[0], terms, total)


experiments = {
    "fill": ("Watch the cache fill", kv_experiments.fill),
    "race": ("Race without it", kv_experiments.race),
}
panels(experiments, WHY, FORMULA, code)
