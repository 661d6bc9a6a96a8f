"""One model's cache in plain transformers: measured, and then calculated."""

from core.catalog import Listing
from core.decoding_checks import Filling
from core.kv_memory import CacheLayout
from explorer.views.samples import Sample, loading


def sample(listing: Listing, text: str, found: Filling, layout: CacheLayout) -> Sample:
    """`found` and `layout` are those of the model that `listing` names."""
    terms = layout.terms(found.prompt_length, 1, "float32")
    products = (" * ".join(str(number) for number, _ in term) for term in terms)
    names = "; ".join(dict.fromkeys(", ".join(label for _, label in term) for term in terms))
    source = f"""\
cache = DynamicCache()
model(ids, cache=cache, use_cache=True)  # fills it: (1, key/value heads, T, head size) a layer
measured = sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)

# The same model and text, by the formula: {names}
calculated = {" + ".join(products) or 0}
print(f"measured {{measured:,}} bytes, calculated {{calculated:,}} bytes")"""
    calculated = layout.bytes(found.prompt_length, 1, "float32")
    return Sample(
        loading(listing, text, imports=["DynamicCache"]) + source,
        f"measured {found.measured_bytes[0]:,} bytes, calculated {calculated:,} bytes",
    )
