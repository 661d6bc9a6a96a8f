"""Rows as a CSV file. `assets/save/tables.js` does the same for the tables on a page."""

import csv
import io
from collections.abc import Iterable


def as_csv(rows: Iterable[Iterable[str | int]]) -> bytes:
    """UTF-8 that Excel recognises. A text that would run as a formula gets a leading '."""
    file = io.StringIO()
    csv.writer(file).writerows(map(_harmless, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")


def _harmless(cell: str | int) -> str | int:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r\n")) else cell
