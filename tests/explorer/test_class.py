"""Several students on a real server, over Streamlit's own protocol."""

from urllib.request import urlopen

import psutil
import pytest

from benchmarks.classroom import explore
from benchmarks.harness import Server
from benchmarks.student import Student
from tests.shared import awaited, text_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running
    assert "Traceback" not in running.output, running.output


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


def test_serving_a_class_says_who_can_open_it():
    with Server("--host", "0.0.0.0") as server, urlopen(server.url) as page:
        assert page.status == 200
    assert "Students open http://" in server.output and "Anyone on this network" in server.output
    assert "0.0.0.0" not in server.output


def test_each_student_gets_their_own_right_answer(server):
    room = awaited(explore(server.port, students=12, every=0.05, turns=6))
    assert len(room.times) == 72 and room.written and room.weighed
    room.check()


def test_a_click_s_data_stays_small_for_a_long_text(server):
    async def click():
        async with Student(server.port, "mask", stage="weights") as student:
            await student.act(text=text_of(1024))
            before = student.received_bytes
            await student.act(row=700, layer=3)
            return student.received_bytes - before

    assert awaited(click()) < 250_000


def test_what_a_component_sends_is_checked_like_a_link(server):
    async def misbehave():
        async with Student(server.port, "mask") as student:
            await student.act(row=[1], layer={"a": 1}, stage=7, text="a " * 2_500_000, **{"<b>": 1})
            assert "at most 50,000 characters" in student.html
            await student.act(text=None, row=-1, model="../..")
            return student.verdict

    assert "may read 3 of the 6" in awaited(misbehave())
