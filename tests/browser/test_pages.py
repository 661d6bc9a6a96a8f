"""Each page, clicked through as a student would."""

import json

from playwright.sync_api import expect

from core.catalog import GPT2
from tests.shared import ROBOT, SMOL, plain_pass


def test_home(tab):
    assert "␣support likeliest" in tab.open().verdict
    tab.click("Append ␣time")
    assert tab.page.input_value("textarea") == "Thank you very much for your time"
    tab.page.click(".card[data-page=mask]")
    assert tab.settled().texts("h1") == ["Mask auditor"]


def test_mask(tab):
    assert "␣lifted may read 3 of the 6 tokens" in tab.open("mask").verdict
    assert "␣heavy may read 5 of the 6" in tab.pick(0.5, 4.5 / 6).verdict
    assert tab.texts(".answer") == ["␣ball"]
    assert "␣robot may read 2" in tab.press("ArrowUp", "ArrowUp", "ArrowUp").verdict
    assert "Nothing is blocked yet" in tab.click("1 Scores").verdict
    assert "the other 4 into −∞" in tab.click("2 Masked").verdict
    tab.click("The rule").pick(3.5 / 13, 7.5 / 12, ".heads").press("ArrowRight")
    weights = plain_pass(GPT2.name, ROBOT).attentions[7][0]
    assert (
        f"({weights[4, 1].max():.1%}). The row sums to 1.00. The other 4 get exactly 0"
        in tab.verdict
    )
    assert f"({weights.mean(0)[1].max():.1%})" in tab.pick(12.5 / 13, 7.5 / 12, ".heads").verdict
    assert "all 8 tokens" in tab.click("Side by side").texts(".verdict")[1]
    causal, both_ways = tab.click("Leak test").texts(".verdict")[2:]
    assert "5 earlier positions moved by exactly 0" in causal and "flows backward" in both_ways


def test_decoding(tab):
    tab.open("decoding").type("Paris", "word")
    assert "␣Paris is 5th, at 3.2%" in tab.texts("#lookup")[0]
    tab.page.locator("h1").click()
    for _ in range(8):  # faster than the server answers
        tab.page.keyboard.press("ArrowRight")
    expect(tab.page.locator(".prose b")).to_have_text(" the capital of the French Republic, and")
    assert len(tab.settled().click("Back").texts(".log tbody tr")) == 7
    assert len(tab.click("Reset").click("Branches").texts(".tree .chip")) == 8
    tab.click("Clear the tree").click("Step").click("Back").click("Force ␣Paris")
    assert tab.texts(".tree .chip") == ["␣the8.5%", "␣Paris3.2%"]

    tab.click("Play")
    expect(tab.page.locator(".log tbody tr")).to_have_count(3, timeout=30_000)
    steps = len(tab.click("Pause").texts(".log tbody tr"))
    tab.page.wait_for_timeout(900)
    assert len(tab.texts(".log tbody tr")) == steps


def test_the_bars_follow_the_slider_while_it_is_held(tab):
    tab.open("decoding", temperature=0.2)
    box = tab.page.locator("[name=temperature]").bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] * 0.14, box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=8)
    held = tab.texts("#candidates .value")
    assert (
        tab.texts("#temperature-shown") == ["1"]
        and held[0] == "8.5%"
        and held[9].startswith("8.5%")
    )
    tab.page.mouse.up()
    assert tab.settled().reload().texts("#candidates .value") == held


def test_parallel(tab):
    assert tab.open("parallel").texts(".stat b") == ["5/10", "7/10", "3.42", "30.5", "(11, 50257)"]
    assert "␣cat ranks 1,614th" in tab.pick(0.5, 0.05).verdict
    assert (
        "first text easier: a loss of 3.42 against 5.43" in tab.click("Compare two texts").verdict
    )
    assert "a shift by 1" in tab.click("Shift the targets").verdict
    tab.click("One text").click("A paragraph").page.locator(".running button").nth(7).click()
    assert tab.settled().texts(".readout h2") == ["Position 7 has read 8 tokens"]


def test_inside(tab):
    assert "␣pizza" in tab.open("inside").verdict
    tab.page.select_option("[name=layer]", "3")
    tab.settled().page.locator(".opened .strip button").first.click()
    assert "the key of Jess" in tab.settled().texts(".opened")[0]
    tab.click("This head in the mask auditor", "link")
    assert "GPT-2 small: layer 3, head 0" in tab.texts("h2") and tab.verdict.startswith("␣a reads")


def test_bert_vs_gpt(tab):
    assert "agree in 7 of the 14 rows" in tab.open("bert-vs-gpt").verdict
    assert tab.click("Parameter ledger").verdict.count("add up to the last parameter") == 2
    bert, gpt = tab.click("From GPT-2 to GPT-3").click("Blank a word").texts(".verdict")[1:]
    assert "moves 9" in bert and "changes nothing" in gpt


def test_kv_cache(tab):
    assert "needs 1 GiB of cache" in tab.open("kv-cache").verdict
    assert "needs 16 GiB" in tab.type(131072, "tokens").verdict
    config = {"model_type": "gpt2", "n_layer": 12, "n_embd": 768, "n_head": 12, "n_positions": 1024}

    def upload(data):
        file = {"name": "config.json", "mimeType": "application/json", "buffer": data}
        tab.page.set_input_files("input[type=file]", file)

    tab.click("A config.json")
    upload(json.dumps(config, indent=1).replace("\n", "\r\n").encode("utf-16"))
    expect(tab.page.locator(".verdict")).to_contain_text("needs 4.5 GiB")
    assert "past this model's context" in tab.settled().texts(".hint")[0]
    upload(b"{oops")
    expect(tab.page.locator(".notes")).to_contain_text("line 1")
    assert "needs 4.5 GiB" in tab.settled().reload().verdict
    assert "right to the byte" in tab.click("Watch the cache fill").verdict


def test_training(tab):
    assert tab.open("train").texts(".pairs bdi") == list("heellllo")
    assert "the loss goes from" in tab.click("5 Update").verdict
    tab.click("The twins: mask or no mask").click("One step")
    expect(tab.page.locator(".aside")).to_have_text("Step 1")
    tab.click("Train more").click("Mask", "link").click("Train", "link")
    expect(tab.page.locator(".verdict").nth(1)).to_contain_text(
        "There is the stripe", timeout=120_000
    )
    assert "is the worse model" in tab.verdict and tab.texts(".aside") == ["Step 601"]
    assert "never held: 猫" in tab.click("Prompt your model").type("the 猫", "prompt").message
    tab.type("Ada found the red ball in the garden. Ben lifted the", "prompt")
    assert len(tab.texts(".chip.dropped")) == 20
    assert "3 does not divide 64" in tab.type(3, "heads").message


def test_training_on_an_uploaded_text(tab):
    tab.open("train", view="train", source="own")
    saved = ("Zoë’s café sells crème brûlée.\r\n" * 60).encode("cp1252")
    tab.page.set_input_files(
        "input[type=file]", {"name": "a.txt", "mimeType": "text/plain", "buffer": saved}
    )
    expect(tab.page.locator(".notes")).to_contain_text("Windows-1252")
    tab.click("Start")
    expect(tab.page.locator(".sample").last).to_contain_text("crème brûlée", timeout=60_000)


def test_the_picker_is_kept_across_pages(tab):
    tab.open("decoding").click("Step").click("Parallel", "link").page.select_option(
        "[name=model]", SMOL
    )
    assert tab.settled().texts(".stat b")[2] == "3.22"
    tab.click("Decoding", "link")
    assert tab.page.input_value("[name=model]") == SMOL and tab.texts(".log") == []
