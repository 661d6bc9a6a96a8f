"""Vectors as small images: one pixel a number, from the model's real values."""

import base64
import io

import numpy as np
from markupsafe import Markup
from PIL import Image

from core.heads import Array
from explorer.markup import h

SHOWN = 24
_NEGATIVE, _POSITIVE = (214, 110, 24), (112, 88, 224)  # legible on light and dark alike


def strip_image(values: Array, label: str) -> Markup:
    """The first SHOWN numbers of a vector; of a stack of vectors, one after another downward."""
    rows = np.atleast_2d(values)[:, :SHOWN]
    reach = np.quantile(np.abs(rows), 0.9, axis=1, keepdims=True)
    pixels = np.empty((*rows.shape, 4), np.uint8)
    pixels[..., :3] = np.where(rows[..., None] < 0, _NEGATIVE, _POSITIVE)
    pixels[..., 3] = np.minimum(np.abs(rows) / np.maximum(reach, 1e-30), 1) * 255
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=0)
    return h(
        "img.vector",
        src=f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}",
        alt=label,
    )
