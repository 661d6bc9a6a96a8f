"""The chat page, in a browser."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness import Server
from tests.chat_models import save_chat

pytestmark = pytest.mark.slow
PATIENT = {"timeout": 120_000}


def test_each_message_is_sent_once_and_survives_reloads(new_tab, no_models, tmp_path):
    save_chat(tmp_path, max_position_embeddings=1024)
    with Server("--model", str(tmp_path), env=no_models) as server:
        tab = new_tab(server).open("chat", chat=tmp_path.name)
        page, box = tab.page, tab.page.locator("#message")
        box.fill("One")
        expect(box).to_have_attribute("data-value", "One", **PATIENT)  # the pause has passed
        assert tab.settled().texts(".user") == []

        box.press("Enter")
        box.press("Enter")
        box.press_sequentially("Two")
        page.dblclick("[data-sends]")
        box.press_sequentially("Thr")
        expect(page.locator(".reply:not(.open)")).to_have_count(2, **PATIENT)
        expect(box).to_have_attribute("data-value", "Thr", **PATIENT)
        replies = tab.settled().texts(".reply")
        for _ in range(4):
            page.reload()
            expect(page.locator(".user")).to_have_text(["One", "Two"], **PATIENT)
            assert tab.settled().texts(".reply") == replies and box.input_value() == "Thr"
        assert "One" not in page.url
