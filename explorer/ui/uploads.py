"""A box to paste a file's text into, with an upload beside it.

A file is checked in full before it replaces the text. The uploader itself is emptied at once, so
that it never shows a refused file as if it had been accepted.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st
from markupsafe import Markup
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.errors import InputError
from explorer.session.commands import Command
from explorer.session.run import here
from explorer.session.settings import Text
from explorer.ui import controls
from explorer.ui.component import NeedsAnswer, show
from explorer.ui.markup import h, heading, picture
from explorer.ui.words import caption

ENCODINGS = {
    "cp1252": "Western, Windows",
    "mac_roman": "Western, Mac",
    "cp850": "Western, DOS",
    "iso8859_15": "Western, ISO",
    "cp1250": "Central European, Windows",
    "iso8859_2": "Central European, ISO",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic, Windows",
    "koi8_r": "Cyrillic, KOI8",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
}
Reader = Callable[[bytes, str | None], str]
"""From a file's bytes, and its encoding if one was chosen, to its text, or else an InputError."""

_MOST_SHOWN = 20_000
_PREVIEW_CHARS = 60
_NON_ASCII = r"[^\0-\x7f]"
_NON_ASCII_WORD = re.compile(rf"[A-Za-z]{{0,8}}{_NON_ASCII}[^\0- ]{{0,10}}")


@dataclass
class _Uploads:
    """What became of a visitor's files for one box."""

    count: int = 0  # a new number gives a new, empty uploader
    waiting: tuple[str, bytes] | None = None  # a file's name and bytes, until it is read or refused
    previews: dict[str, str] | None = None  # of the waiting file, in each encoding that fits it
    way_out: Markup | None = None  # a button that came with the last refusal


def paste_or_upload(
    setting: Text, read: Reader, most_bytes: int, read_as: Command | None = None
) -> bool:
    """Show the box and the uploader. Returns False while a question about a file is on screen.

    If `read` raises a UnicodeDecodeError, the visitor chooses the encoding with `read_as`.
    """
    here().is_personal = True
    uploads: _Uploads = here().visit.held.setdefault(f"uploads of {setting.name}", _Uploads())
    _collect(setting, uploads)
    if uploads.waiting and uploads.previews is None:
        _try(setting, uploads, read, None)
    for request in here().requests(read_as) if read_as else []:
        if request.argument in (uploads.previews or {}):
            _try(setting, uploads, read, request.argument)
        else:
            uploads.waiting = uploads.previews = None
        here().complete(request)

    pasting, uploading = st.container(key="upload").columns([3, 2])
    with pasting:
        show(h("div.paste", _box(setting, here()[setting])))
    uploading.file_uploader(
        "Or upload a file",
        key=_key(setting, uploads),
        label_visibility="collapsed",
        max_upload_size=most_bytes // 10**6,
    )
    problem = here().problem(setting)
    show(problem and h("p.refusal", controls.problem_note(problem), uploads.way_out))
    if uploads.waiting and uploads.previews is not None and read_as:
        show(_question(uploads.waiting[0], uploads.previews, read_as))
        return False
    return True


def _key(setting: Text, uploads: _Uploads) -> str:
    return f"upload-{setting.name}-{uploads.count}"


def _collect(setting: Text, uploads: _Uploads) -> None:
    """Take a new file out of the uploader."""
    if file := st.session_state.get(_key(setting, uploads)):
        uploads.waiting, uploads.previews = (file.name, file.getvalue()), None
        uploads.count += 1
        here().visit.notes.clear()
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            # Streamlit would otherwise hold every file until the visitor leaves.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def _try(setting: Text, uploads: _Uploads, read: Reader, encoding: str | None) -> None:
    assert uploads.waiting
    name, data = uploads.waiting
    try:
        here().put(setting.to(read(data, encoding)))
    except UnicodeDecodeError:
        uploads.previews = previews(data)
        return
    except InputError as error:
        here().note(f"“{name[:60]}” was not used. {error}", setting)
        uploads.way_out = error.button if isinstance(error, NeedsAnswer) else None
    if here().seq == here().visit.seq:  # else this run is out of date, and the next one reads it
        uploads.waiting = uploads.previews = None


def previews(data: bytes) -> dict[str, str]:
    """For each encoding that can read `data`, words that show its different non-ASCII letters."""
    found = {}
    for encoding in ENCODINGS:
        with suppress(UnicodeDecodeError):
            text, shown = data.decode(encoding), ""
            first = re.search(_NON_ASCII, text)
            start = max(0, first.start() - 8) if first else 0
            for word in _NON_ASCII_WORD.findall(text, start, start + _MOST_SHOWN):
                is_new = any(not char.isascii() and char not in shown for char in word)
                if is_new and len(shown) < _PREVIEW_CHARS:
                    shown += f"{word} "
            found[encoding] = shown.rstrip()
    return found


def _box(setting: Text, text: str) -> Markup:
    if len(text) <= _MOST_SHOWN:
        return controls.text_area(setting, text, rows=3, dir="auto", data_shown=_MOST_SHOWN)
    # All of a long text would travel to the browser again with every click.
    return h(
        "div.long",
        h("p", text[:200], dir="auto"),
        h("span", f"{len(text):,} characters"),
        controls.button("Use another", setting.reset(), "small"),
    )


def _question(name: str, previews: dict[str, str], read_as: Command) -> Markup:
    choices = (
        h("button.button", h("small", ENCODINGS[code]), h("bdi", words), action=read_as(code))
        for code, words in previews.items()
    )
    return picture(
        heading("Which of these is spelled right?", controls.button("Cancel", read_as(), "small")),
        caption(
            "“{name}” does not say how its letters are stored. Here are some of its words, read in "
            "each possible way. If none is right, save the file as UTF-8 and upload it again.",
            name=name[:60],
        ),
        h("div.encodings.scroll", choices),
    )
