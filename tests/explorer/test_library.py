import gc
import weakref

import pytest

from core.catalog import CATALOG, GPT2
from explorer.options import OPTIONS
from explorer.runtime import library
from tests.shared import PYTHIA


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(library, "_loadings", {})
    monkeypatch.setattr(OPTIONS, "memory_bytes", 800 * 10**6)


def loaded(listing):
    loading = library.load(listing)
    assert loading.ended.wait(300)
    return loading


def test_the_least_recently_used_model_makes_room():
    first = weakref.ref(loaded(CATALOG[PYTHIA]).model)
    assert first() is not None
    assert loaded(GPT2).model
    gc.collect()
    assert first() is None


def test_a_model_over_the_budget_is_refused_with_the_way_out():
    assert "--memory" in str(loaded(CATALOG["openai-community/gpt2-medium"]).error)
