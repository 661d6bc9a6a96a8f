"""Each mishap ends in the right result, or in a message with the way out."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.harness import Server
from core.catalog import CATALOG, GPT2
from core.loading import hub as model_files
from tests.fake_hub import FakeHub
from tests.shared import SMOL, TOO_LONG_FOR_A_LINK, text_of

pytestmark = pytest.mark.slow
WRITTEN = ".mirror .written > span:not(.coming)"


def test_a_first_run_whose_download_is_cut_short_and_whose_file_is_later_damaged(new_tab, tmp_path):
    with FakeHub() as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_DISABLE_XET": "1"}
        with Server(env=env) as server:
            tab = new_tab(server)
            tab.page.goto(f"{server.url}/mask")
            expect(tab.page.locator(".working")).to_contain_text("MB of 548 MB")
            expect(tab.page.locator(".verdict")).to_contain_text("may read 3 of the 6")
            assert "1 GiB" in new_tab(server).open("kv-cache").verdict
            assert "1.5 GB download" in tab.texts("[name=model]")[0]
            hub.broken = True
            hub.resume.set()
            expect(tab.page.locator(".message")).to_contain_text("Check the internet")
            hub.broken = False
            tab.click("Try again").page.wait_for_selector(".heads svg")
            assert "download of 1.5 GB" in tab.open("parallel", model="gpt2-medium").message

        (weights,) = tmp_path.glob("*/snapshots/*/model.safetensors")
        os.truncate(weights.resolve(), 10**6)
        with Server(env=env) as server:
            tab = new_tab(server).open("parallel")
            assert "file is damaged" in tab.message and str(tmp_path) not in tab.message
            assert "3.42" in tab.click("Try again").texts(".stat b")


def test_check_downloads_what_is_missing(no_hub, tmp_path):
    """The cache has all of the lesson's models but GPT-2, which only the mock hub has."""
    for name in CATALOG.keys() - {GPT2.name}:
        folder = model_files.fetch_weights(name).parent.parent
        (tmp_path / folder.name).symlink_to(folder, target_is_directory=True)
    with FakeHub() as hub:
        hub.resume.set()
        env = {"HF_ENDPOINT": hub.url, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_DISABLE_XET": "1"}
        checking = Server("check", env=env)
        assert checking.process.wait(900) == 0 and "Ready" in checking.output, checking.output
    (weights,) = tmp_path.glob("*--gpt2/snapshots/*/model.safetensors")
    assert weights.stat().st_size == (hub.folder / weights.name).stat().st_size


def test_no_network_on_the_first_run(new_tab, no_models):
    checking = Server("check", env=no_models)
    with Server(env=no_models) as server:
        tab = new_tab(server).open()
        assert "Check the internet connection" in tab.message
        assert tab.click("Train", "link").verdict and tab.message == ""
    assert checking.process.wait(600) == 1
    assert "Not ready" in checking.output and "Traceback" not in checking.output


def test_a_port_in_use_ctrl_c_and_a_restart(new_tab, no_hub):
    with Server(env=no_hub) as first:
        second = Server(port=first.port)
        assert second.process.wait(300) == 1 and "Try another --port" in second.output
        tab = new_tab(first).open("decoding").click("Next token").click("Force French")
        long = new_tab(first).open("parallel").type(TOO_LONG_FOR_A_LINK)
        verdict = long.verdict
        new_tab(first).open("train", view="twins").press("Space")
        assert first.stop() in (0, 130) and "Traceback" not in first.output
    with Server(env=no_hub, port=first.port):
        expect(tab.page.locator(".stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED"
        )
        assert tab.settled().texts(WRITTEN) == [" the", " French"]
        assert len(tab.click("Next token").texts(WRITTEN)) == 3
        expect(long.page.locator(".stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED"
        )
        assert long.click("Table").click("Guesses").verdict == verdict


def test_the_back_button_goes_to_the_last_page_as_it_was(tab):
    tab.open("mask").pick(0.5, 0.75).click("2 Mask").click("Parallel", "link").pick(0.5, 0.05)
    tab.page.go_back()
    expect(tab.page.locator(".verdict")).to_contain_text("heavy keeps its scores")
    tab.page.go_forward()
    expect(tab.page.locator(".verdict")).to_contain_text("1,614th")


def test_a_reload_keeps_every_page_as_it_was(tab):
    tab.open("mask").pick(0.5, 0.75).click("Decoding", "link").click("Next token")
    tab.click("Parallel", "link").reload().page.go_back()
    expect(tab.page.locator(WRITTEN)).to_have_text(" the")
    assert "heavy may read" in tab.settled().click("Mask", "link").verdict
    assert (
        tab.open("parallel").click("Decoding", "link").texts(WRITTEN) == []
    )  # a link starts afresh


def test_clicks_that_come_faster_than_answers_each_count_once(tab):
    press = "(keys) => keys.forEach((key) => document.querySelector(key).click())"
    tab.open("mask", present=1).page.evaluate(press, ["[aria-keyshortcuts=PageDown]"] * 5)
    assert tab.settled().texts("h1") == ["Parallel prediction"]
    assert tab.page.locator(".verdict > span").is_visible()

    clicks = "[data-action*=scores]", "[data-action*=masked]", "nav [data-page=train]"
    tab.open("mask").page.evaluate(press, [*clicks, "[data-action*=both]"])
    assert tab.settled().texts("h1") == ["Train your own"]
    assert "keeps its scores for 3 of the 6" in tab.click("Mask", "link").verdict


def test_no_way_of_changing_the_model_keeps_another_model_s_steps(tab):
    tab.open("parallel").click("Decoding", "link").click("Next token").page.go_back()
    expect(tab.page.locator("#position-verdict")).to_be_visible()
    tab.settled().page.select_option("[name=model]", SMOL)
    tab.settled().page.go_forward()
    expect(tab.page.locator("#dice")).to_be_visible()
    assert tab.settled().texts(WRITTEN) == []
    assert tab.page.title() == "Step-by-step decoding · GPT Explorer"
    tab.settled().click("Next token").page.click(".lessons summary")
    tab.page.click(".lessons button >> nth=0")
    assert tab.settled().click("Decoding", "link").texts(WRITTEN) == []


def test_changing_the_model_in_mid_play(tab):
    tab.open("decoding").page.get_by_role("button", name="Fast").click()
    tab.page.wait_for_selector(WRITTEN)
    tab.page.select_option("[name=model]", SMOL)
    assert tab.settled().texts(WRITTEN) == []
    assert tab.click("Next token").click("Next token").texts(WRITTEN) == [" the", " capital"]


def test_a_long_experiment_fills_its_picture_in_and_stops(tab):
    tab.open("decoding", panel="window", text="Dogs bark")
    tab.page.evaluate("() => { plot = document.querySelector('x-plot') }")
    tab.page.fill("textarea", text_of(1_000))
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator("x-plot")).to_contain_text("still to come")
    expect(tab.page.locator(".working progress[value]")).to_be_visible()
    assert tab.texts(".verdict") == [] and tab.page.evaluate("plot.isConnected")  # no flash
    tab.click("Stop")
    assert tab.texts(".working") == [] and tab.page.locator("#dice").is_visible()


def test_a_page_that_is_put_aside_lets_go_of_the_server_and_carries_on_afterwards(tab):
    with tab.page.expect_websocket() as opened:
        tab.open("decoding").click("Next token")
    with opened.value.expect_event("close"), tab.page.expect_websocket():
        tab.page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
    assert tab.settled().click("Next token").texts(WRITTEN) == [" the", " capital"]


def test_no_old_picture_stays_beside_a_new_text(tab):
    assert tab.open("mask", panel="leak").type("").texts("x-plot, .verdict") == []
