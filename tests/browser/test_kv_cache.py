"""Uploading a config.json."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_train import PATIENT, upload

pytestmark = pytest.mark.slow
CONFIG = {"model_type": "gpt2", "n_layer": 12, "n_embd": 768, "n_head": 12, "n_positions": 1024}


def test_a_config_is_checked_in_full_before_it_replaces_the_last(tab):
    tab.open("kv-cache").type(131072, "tokens").click("A config.json")
    upload(tab, json.dumps(CONFIG, indent=1).replace("\n", "\r\n").encode("utf-16"), "config.json")
    expect(tab.page.locator(".verdict")).to_contain_text("needs 4.5 GiB", **PATIENT)
    assert "past this model's context" in tab.settled().texts(".hint")[0]
    assert "needs 4.5 GiB" in tab.reload().verdict
    unknown = json.dumps(CONFIG | {"model_type": "new", "n_layer": 24}).encode()
    for data, reason in (b"{oops", "line 1"), (unknown, "unknown"):
        upload(tab, data, "config.json")
        expect(tab.page.locator(".refusal")).to_contain_text(reason, **PATIENT)
        assert "needs 4.5 GiB" in tab.settled().verdict
    assert "needs 9 GiB" in tab.click("Fill in Custom sizes from the file").verdict
