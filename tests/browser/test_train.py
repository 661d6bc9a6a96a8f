"""The training page, in a browser."""

from playwright.sync_api import expect

PATIENT = {"timeout": 120_000}


def test_a_reload_keeps_an_own_text_and_its_trained_model(tab, new_tab, server):
    tab.open("train", view="train", source="own").page.fill("[name=corpus]", "Ada sang. " * 3_000)
    for step in 1, 2:
        tab.settled().click("One step")
        expect(tab.page.locator(".aside")).to_have_text(f"Step {step}")
    expect(tab.page.locator("x-tick")).to_have_count(0)
    written = tab.texts(".sample")[-1]
    tab.page.reload()
    expect(tab.page.locator(".sample").last).to_have_text(written, **PATIENT)
    assert tab.texts(".aside") == ["Step 2"] and "30,000 characters" in tab.texts(".paste")[0]

    other = new_tab(server)
    other.page.goto(tab.page.url)
    assert (
        "too long to fit in a link" in other.settled().message and "Ada" not in other.page.content()
    )
    assert tab.type(1, "layers").texts(".aside") == ["Step 0"]
