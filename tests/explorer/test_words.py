from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.ui.markup import chip, h
from explorer.ui.words import chance, memory, ordinal, percent, say, small


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@given(st.text("<>&'\"{}[]*b/ ;#a=", max_size=20))
def test_a_user_s_text_stays_text(text):
    parsed = Parsed(h("p", say("**{a}**", a=text), chip(text), title=text))
    assert [tag for tag, _ in parsed.tags] == ["p", "b", "span", "bdi"]
    assert parsed.text == text * 2 and parsed.tags[0][1]["title"] == text


@pytest.mark.parametrize(
    ("write", "value", "written"),
    [
        (percent, 0, "0%"),
        (percent, 1e-9, "<0.01%"),
        (percent, 0.0846, "8.5%"),
        (percent, 0.99999, ">99.9%"),
        (chance, 0.0, "<0.01%"),
        (chance, 1.0, ">99.9%"),
        (small, 3.04e-6, "0.0000030"),
        (ordinal, 112, "112th"),
        (ordinal, 1622, "1,622nd"),
        (memory, 0, "0 bytes"),
        (memory, 100, "100 bytes"),
        (memory, 73_728, "72 KiB"),
        (memory, 10 * 2**30, "10 GiB"),
    ],
)
def test_numbers(write, value, written):
    assert write(value) == written
