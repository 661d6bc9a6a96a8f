import pytest

from explorer.ui import frames


@pytest.fixture(autouse=True)
def no_frames(monkeypatch):
    """Frames take longer than the page, so only `assert_frames_equal_answers` has them made."""
    monkeypatch.setattr(frames, "offer", lambda _: None)
