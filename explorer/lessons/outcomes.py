"""What a stop's reveal says: the right choice, and the explanation with its measured numbers."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from core.errors import InputError
from explorer.lessons.lesson import Stop
from explorer.lessons.measures import measure
from explorer.runtime.memo import remembered
from explorer.ui.words import worded


@dataclass(frozen=True)
class Outcome:
    right: str
    fields: Mapping[str, Any]

    def say(self, text: str) -> Markup:
        return worded(text, self.fields)


@remembered
def outcome_of(stop: Stop) -> Outcome:
    """Runs the stop's measure. A lesson file may give one settings that it cannot work with."""
    unsuited = f"The measure “{stop.measure}” does not suit this stop's settings and choices."
    try:
        right, fields = measure(stop)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        logging.getLogger("explorer").warning("Measuring %s failed: %r", stop.key, error)
        raise InputError(unsuited) from None
    if right not in stop.choices:
        raise InputError(f"{unsuited} It found “{right}”, and no choice has that name.")
    return Outcome(right, fields)
