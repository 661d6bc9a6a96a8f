"""Lesson files for the tests."""

import re

import tomli_w

from tests.shared import ROOT

_DOC = (ROOT / "docs" / "lesson-files.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", _DOC, re.DOTALL)[1]
HOSTILE = "<img src=pic.png> ![](pic.png) **2** $x$ {top.__class__} {0} [[1, 2]] </script>"


def written(folder, content=EXAMPLE, name="saisons"):
    """A file that holds these bytes, this text, or this table."""
    text = tomli_w.dumps(content) if isinstance(content, dict) else content
    path = folder / f"{name}.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
