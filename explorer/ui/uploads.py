"""A box to paste a file's text into, with an upload beside it."""

from collections.abc import Callable

import streamlit as st

from core.errors import InputError
from explorer.session import state
from explorer.ui import component as ui
from explorer.ui import controls
from explorer.ui.markup import h

_MOST_SHOWN = 20_000


def paste_or_upload(name: str, what: str, read: Callable[[bytes], str], most_bytes: int) -> str:
    """The text in the box. An upload replaces it, unless the file cannot be read."""
    key = f"upload-{name}"

    def take_upload() -> None:
        state.visit().notes.clear()
        if file := st.session_state[key]:
            try:
                state.put(**{name: read(file.getvalue())})
            except InputError as error:
                state.note(str(error))

    text = state.text(name)
    pasting, uploading = st.columns([3, 2])
    with pasting:
        if len(text) <= _MOST_SHOWN:
            box = controls.text_box(name, f"Paste {what}", text, rows=3, data_shown=_MOST_SHOWN)
        else:  # it would travel to the browser again with every click
            start = h("p.prose", f"{text[:120]}… ({len(text):,} characters)")
            box = start + h("button.button.small", "Use another", data_set={name: None})
        ui.show(h("div.paste", box))
    uploading.file_uploader(
        f"Or upload {what}",
        key=key,
        on_change=take_upload,
        label_visibility="collapsed",
        max_upload_size=most_bytes // 10**6,
    )
    return text
