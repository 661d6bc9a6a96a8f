"""The docs."""

import doctest
import re

import pytest

from core import limits, training
from core.branches import MAX_STEPS
from core.catalog import CATALOG
from explorer.lessons.catalog import LESSONS, find
from explorer.session.links import MAX_LINK_CHARS
from tests.shared import ROOT

DOCS = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


@pytest.mark.slow
def test_the_api_s_examples_run():
    failed, tried = doctest.testfile(
        str(ROOT / "docs" / "core.md"), module_relative=False, encoding="utf-8"
    )
    assert tried > 10 and not failed


def test_links_lead_somewhere():
    for path, text in DOCS.items():
        for target in re.findall(r"]\(([^)#]+)", text):
            stop = re.search(r"lesson=([\w:-]+)", target)
            assert (
                (find(stop[1]) or stop[1] in LESSONS) if stop else (path.parent / target).exists()
            ), target


def test_the_docs_give_today_s_models_and_limits():
    stated = DOCS[ROOT / "docs" / "pages.md"]
    numbers = (
        limits.MAX_TEXT_CHARS,
        limits.MAX_SERVED_TOKENS,
        limits.MAX_TRAINING_CHARS,
        MAX_LINK_CHARS,
    )
    for fact in *CATALOG, *(f"{n:,}" for n in (*numbers, MAX_STEPS, training.MAX_STEPS)):
        assert fact in stated
