"""Many visitors at once: the line of clicks, shared drawings, and frames."""

from concurrent.futures import ThreadPoolExecutor
from time import sleep
from unittest import mock

import pytest
from streamlit.navigation.page import StreamlitPage

from explorer.session import line, run
from explorer.session.action import Action
from explorer.views.mask import picture
from tests.pages.visiting import visit


def test_clicks_take_turns_with_the_instructor_s_next_and_a_slow_one_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(line, "TURN_SECONDS", 300)
    clicks, order = line.Line(), []

    def click(name):
        turn = clicks.join(name, at_front=name == "instructor")
        order.append(name)
        clicks.leave(turn)

    first = clicks.join("first")
    assert not clicks.has_others("first", 0) and clicks.has_others("ada", 0)
    with ThreadPoolExecutor(3) as pool:
        for waiting, name in enumerate(["ada", "ben", "instructor"], 2):
            pool.submit(click, name)
            while len(clicks._turns) < waiting:
                sleep(0.001)
        clicks.leave(first)
    assert order == ["instructor", "ada", "ben"]
    monkeypatch.setattr(line, "TURN_SECONDS", 0.01)
    clicks.join("never leaves")
    assert clicks.join("cy").called.is_set()


def all_of(student):
    held = student.app.session_state["visit"]
    blocks = [block.get("html", block.get("frames")) for block in student.blocks]
    return blocks, student.address, held.anchors, held.requests, [x.value for x in student.app.code]


@pytest.mark.parametrize(
    ("page", "link", "click", "is_shared"),
    [
        ("mask", {"row": 1}, Action({"text": "Oh, The robot lifted it"}), True),
        ("decoding", {}, Action(do={"step": "2"}), True),
        ("mask", {}, Action({"row": "99"}), False),  # it gets a note
        ("parallel", {}, Action({"panel": "code"}), False),
        ("kv-cache", {}, Action({"source": "config"}), False),  # it has an uploader
    ],
)
def test_a_second_visitor_gets_the_same_page_and_settings(page, link, click, is_shared):
    first, second = visit(page, **link).act(click), visit(page, **link)
    real = StreamlitPage.run
    with mock.patch.object(StreamlitPage, "run", autospec=True, side_effect=real) as script:
        assert all_of(second.act(click)) == all_of(first)
    assert script.called is not is_shared


def test_frames_are_made_once_and_neither_in_a_crowd_nor_after_a_newer_click():
    with mock.patch.object(picture, "frames", wraps=picture.frames) as made:
        with mock.patch.object(run, "others_have_clicked", return_value=True):
            assert not visit("mask").frames and not made.called
        with mock.patch.object(run, "others_have_clicked", return_value=False):
            assert visit("mask").frames == visit("mask").frames != [] and made.call_count == 1

            def superseded():
                if made.call_count > 1:
                    run.st.stop()

            with mock.patch.object(run, "stop_if_superseded", superseded):
                assert not any("frames" in block for block in visit("mask", row=1).blocks)
