"""How GPT grew: one model measured, beside two as their papers describe them."""

import pandas as pd

from core.network.model import Model

_SIZES = ["Layers", "Heads", "Width", "Context", "Vocabulary", "Parameters"]
# Radford et al. 2019 (GPT-2) and Brown et al. 2020 (GPT-3).
PUBLISHED = {
    "GPT-2 XL (2019)": [48, 25, 1_600, 1_024, 50_257, 1_500_000_000],
    "GPT-3 (2020)": [96, 96, 12_288, 2_048, 50_257, 175_000_000_000],
}


def growth(model: Model) -> pd.DataFrame:
    """A row for each size, with a column for `model` and one for each of PUBLISHED.

    The last column, "Growth", is GPT-3's size divided by that of `model`.
    """
    anatomy = model.anatomy
    measured = [
        anatomy.layers,
        anatomy.heads,
        anatomy.width,
        model.vocabulary.full_context,
        anatomy.vocabulary,
        anatomy.parameters,
    ]
    sizes = pd.DataFrame({model.title: measured, **PUBLISHED}, index=_SIZES)
    return sizes.assign(Growth=sizes.iloc[:, -1] / sizes.iloc[:, 0])
