"""Training in a browser: what outlives a reload, and uploads."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
PATIENT = {"timeout": 120_000}
TURKISH = "Dağda yaşayan çocuk İzmir'e gitti.\r\n" * 60


def upload(tab, data, name="notes.txt"):
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    tab.page.set_input_files("input[type=file]", file)


def at_step(tab, step):
    # As a list, this also waits for the last view's counter to be removed.
    expect(tab.page.locator("#steps")).to_have_text([f"Step {step}"], **PATIENT)
    expect(tab.page.locator("x-tick")).to_have_count(0, **PATIENT)
    return tab.settled().texts(".sample, .verdict")


def test_a_reload_keeps_an_own_text_and_each_trained_model(tab, new_tab, server):
    tab.open("train", source="own").page.fill("[name=corpus]", "Zelda sang. " * 2_500)
    for step in 1, 2:
        tab.settled().click("One step")
        written = at_step(tab, step)
    tab.page.reload()
    assert at_step(tab, 2) == written and "30,000 characters" in tab.texts(".paste")[0]

    other = new_tab(server)
    other.page.goto(tab.page.url)
    expect(other.page.locator(".notes")).to_contain_text("too long to fit in a link", **PATIENT)
    assert "Zelda" not in other.settled().page.content()

    tab.page.select_option("[name=source]", "sums")
    assert at_step(tab, 0) != written
    tab.reload().page.select_option("[name=source]", "own")
    assert at_step(tab, 2) == written


def test_an_upload_replaces_the_text_only_once_it_is_read_rightly(tab):
    tab.open("train", source="own")
    upload(tab, TURKISH.encode("cp1254"))
    turkish = tab.page.locator(".encodings button", has_text="Turkish")
    expect(turkish).to_contain_text("Dağda yaşayan", **PATIENT)
    turkish.click()
    expect(tab.page.locator(".given")).to_contain_text("Dağda yaşayan çocuk İzmir", **PATIENT)
    tab.click("One step")
    before = at_step(tab, 1)
    for data, reason in (b"", "is empty"), (b"Too short.", "at least 1,000"):
        upload(tab, data, "bad.txt")
        expect(tab.page.locator(".refusal")).to_contain_text(reason, **PATIENT)
        assert at_step(tab, 1) == before and tab.texts("[data-testid=stFileChip]") == []
    upload(tab, TURKISH.replace("gitti", "geldi").encode("cp1254"))
    tab.page.get_by_role("button", name="Cancel", exact=True).click(**PATIENT)
    assert at_step(tab, 1) == before
