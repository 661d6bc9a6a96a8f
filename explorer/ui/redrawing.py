"""Drawing one block several times in one run.

Streamlit lets a run use each place on the page and each key only once. An `st.empty` can be
filled again, but only under a new key, which remounts the block and makes its charts flash. So
this reaches into the run's private state, and is to be checked when Streamlit's version changes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx

_MAIN = 0  # the container that is not the sidebar


@contextmanager
def replaceable() -> Iterator[None]:
    """Give back the places and keys that this block uses, so that the next elements take them."""
    run: Any = get_script_run_ctx()
    registers = run.shared.widget_ids_this_run, run.shared.widget_user_keys_this_run
    place, taken = run.cursors[_MAIN].index, [register.snapshot() for register in registers]
    yield
    run.cursors[_MAIN]._index = place
    for register, names in zip(registers, taken, strict=True):
        register.clear()
        for name in names:
            register.check_and_add(name)
