"""Caches and results share one bound, and room is made before a pass fills it."""

import gc
import weakref

import pytest
import torch

from core.decoding import read
from core.network import keeper, prefixes
from explorer.runtime.keeper import MemoKeeper
from explorer.runtime.memo import MISSING, Memo

MEGABYTE = 250_000  # of float32 numbers


@pytest.fixture
def memo(monkeypatch):
    memo = Memo(50 * 10**6)
    monkeypatch.setattr(keeper, "current", MemoKeeper(memo))
    return memo


def test_a_cache_is_reused_for_as_long_as_the_memo_holds_it(gpt, memo):
    ids = tuple(range(900, 920))
    read(gpt, ids)
    assert prefixes.unread(gpt, ids) == 0 and memo.bytes > 20 * 73_728
    memo.clear()
    assert prefixes.unread(gpt, ids) == 20


def test_an_old_result_is_freed_as_soon_as_a_new_one_needs_its_room(memo):
    page = {"result": keeper.new_block(torch.empty(0), 30 * MEGABYTE)}
    page["itself"], old = page, weakref.ref(page["result"])
    memo.put("old", page["result"])
    gc.collect()  # by now, an ordinary collection would pass the page by
    del page
    new = keeper.new_block(torch.empty(0), 30 * MEGABYTE)
    assert memo.get("old") is MISSING and old() is None
    memo.put("new", new[1:])
    assert memo.bytes < 31 * 10**6
