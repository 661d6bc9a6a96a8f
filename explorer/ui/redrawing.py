"""Drawing a block again without remounting it, which makes its charts flash and drops the focus.

This reaches into the run's private state, and is to be checked when Streamlit's version changes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from streamlit.runtime.scriptrunner import get_script_run_ctx

_MAIN = 0  # the container that is not the sidebar


@contextmanager
def replaceable() -> Iterator[None]:
    """Give back the places and keys that this block uses, so that the next elements take them.

    Streamlit lets a run use each only once. An `st.empty` can be filled again, but under a new key.
    """
    run: Any = get_script_run_ctx()
    registers = run.shared.widget_ids_this_run, run.shared.widget_user_keys_this_run
    place, taken = run.cursors[_MAIN].index, [register.snapshot() for register in registers]
    yield
    run.cursors[_MAIN]._index = place
    for register, names in zip(registers, taken, strict=True):
        register.clear()
        for name in names:
            register.check_and_add(name)


@contextmanager
def as_the_page() -> Iterator[None]:
    """Give blocks the ids that they have inside the page's script, whose name is part of each id.

    A message, or a drawing that is played back, is shown from outside that script.
    """
    run: Any = get_script_run_ctx()
    with run.run_with_active_hash(run.page_script_hash):
        yield
