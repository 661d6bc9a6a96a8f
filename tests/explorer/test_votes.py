"""The live class's store."""

import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from explorer.live.store import Store, store

CHOICES = {"a": "=A", "b": "B"}


@given(st.lists(st.tuples(st.sampled_from("uvw"), st.sampled_from("abc")) | st.none()))
def test_each_voter_s_last_valid_choice_before_the_reveal_counts_once(events):
    kept = Store(":memory:")
    code, expected, is_open = kept.begin("l:s"), {}, True
    for event in events:
        kept.ask(code, "l:s", "Title", "Which?", CHOICES)  # each run of the page asks again
        if event is None:
            kept.close(code, "l:s")
            is_open = False
        else:
            kept.vote(code, "l:s", *event)
            kept.vote(code, "l:not-yet-asked", *event)
            if is_open and event[1] in CHOICES:
                expected[event[0]] = event[1]
    assert kept.tallies(code) == ({"l:s": Counter(expected.values())} if expected else {})


def test_the_key_the_class_and_its_votes_outlive_the_server(tmp_path):
    first = Store(tmp_path / "classes.db")
    code, other = first.begin("l:s"), first.begin("l:s")
    first.ask(code, "l:s", "Before an edit", "Which?", {"x": "X", "y": "Y"})
    first.ask(code, "l:s", "Title", "Which?", CHOICES)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: first.vote(code, "l:s", f"voter{n % 50}", "a"), range(200)))
    first.close(code, "l:s", "b")
    first.ask(code, "l:s", "Too late", "Which?", {})
    first.move(code, "l:t")

    again = Store(tmp_path / "classes.db")
    assert again.is_key(f" {first.key.lower().replace('-', '')} ")
    assert not any(map(again.is_key, (None, "", "é", first.key[:-1], Store(":memory:").key)))
    assert again.find(f" {code.lower()}").stop == "l:t" and again.tallies(other) == {}
    assert list(again.results(code))[1:] == [
        ["l:s", "Title", "Which?", "=A", "no", 50],
        ["l:s", "Title", "Which?", "B", "yes", 0],
    ]


def test_a_folder_that_cannot_keep_classes_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("GPT_EXPLORER_HOME", str(tmp_path))
    sqlite3.connect(tmp_path / "classes.db").execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer version"):
        store.__wrapped__()
    monkeypatch.setenv("GPT_EXPLORER_HOME", str(tmp_path / "classes.db" / "below a file"))
    with pytest.raises(InputError, match=r"below a file.*GPT_EXPLORER_HOME"):
        store.__wrapped__()
