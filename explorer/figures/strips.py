"""Vectors as small images: one pixel a number, from the model's real values."""

import base64
import io

import numpy as np
from markupsafe import Markup
from PIL import Image

from core.heads import Array
from explorer.markup import h

SHOWN = 10
_NEGATIVE, _POSITIVE = (214, 110, 24), (112, 88, 224)  # legible on light and dark alike


def strip_image(values: Array, label: str) -> Markup:
    """The first SHOWN numbers of a vector, from the top down, scaled to their own size."""
    column = values[:SHOWN, None]
    strength = np.abs(column) / max(float(np.sort(np.abs(column), None)[-2:][0]), 1e-30)
    pixels = np.empty((len(column), 1, 4), np.uint8)
    pixels[..., :3] = np.where(column[..., None] < 0, _NEGATIVE, _POSITIVE)
    pixels[..., 3] = np.minimum(strength, 1) * 230
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=0)
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return h("img.vector", src=source, alt=label)


def ribbons(weights: Array, reader: int) -> Markup:
    """A band from each lane into the reader's, as thick as its attention weight."""
    bands = (
        h(
            "path",
            d=f"M0 {lane + 0.5}C.5 {lane + 0.5} .5 {reader + 0.5} 1 {reader + 0.5}",
            stroke_width=f"{0.6 + 22 * weight:.1f}",
        )
        for lane, weight in enumerate(weights.tolist())
        if weight
    )
    return h(
        "svg.ribbons",
        bands,
        viewBox=f"0 0 1 {len(weights)}",
        preserveAspectRatio="none",
        aria_hidden="true",
    )
