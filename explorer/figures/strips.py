"""Vectors as small images: one pixel a number, from the model's real values."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from PIL import Image

from core.network.heads import Array
from explorer.ui.markup import h

SHOWN = 10
_NEGATIVE, _POSITIVE = (214, 110, 24), (112, 88, 224)  # legible on light and dark alike


def sprite(vectors: Sequence[Array]) -> str:
    """The style that holds all of a picture's strips in one image, for `strip` to show.

    Each is a vector's first SHOWN numbers, from the top down, scaled to their own size.
    """
    columns = np.column_stack([vector[:SHOWN] for vector in vectors]).repeat(3, axis=1)
    reach = np.maximum(np.sort(np.abs(columns), axis=0)[-2:][0], 1e-30)  # one may be far larger
    pixels = np.empty((*columns.shape, 4), np.uint8)
    pixels[..., :3] = np.where(columns[..., None] < 0, _NEGATIVE, _POSITIVE)
    pixels[..., 3] = np.minimum(np.abs(columns) / reach, 1) * 230
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    image = base64.b64encode(file.getvalue()).decode()
    return f"--strips:{len(vectors)};--sprite:url(data:image/png;base64,{image})"


def strip(at: int) -> Markup:
    return h("span.vector", style=f"--at:{at}")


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
