"""A whole live class, with real browsers and simulated phones, behind nginx and two copies."""

import asyncio
import csv
import io
from contextlib import AsyncExitStack

import pytest
import segno
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.harness import Server
from benchmarks.phone import Phone, key_of
from tests.browser.nginx import two_copies
from tests.lesson_files import EXAMPLE, HOSTILE, written
from tests.shared import awaited

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 390, "height": 800}}


def crowd(port, code):
    """A hundred phones at once. Each changes its mind, repeats itself, and sends nonsense."""

    async def vote(phone, number):
        await phone.vote("pluie")
        for stop, choice in ("saisons:masque", "oui"), ("saisons:devine", "neige"):
            await phone.tap(stop, choice)
        await phone.tap("saisons:devine", "pluie")
        await phone.vote("hiver" if number < 70 else "pluie")

    async def attend():
        async with AsyncExitStack() as stack:
            joining = (stack.enter_async_context(Phone(port, code)) for _ in range(100))
            phones = await asyncio.gather(*joining)
            await asyncio.gather(*map(vote, phones, range(100)))

    awaited(attend())


def assert_accessible(tab):
    found = Axe().run(tab.page, context=".view").response["violations"]
    assert [v["id"] for v in found if v["impact"] in ("serious", "critical")] == []


def test_a_class_from_its_key_to_its_tallies(new_tab, no_hub, tmp_path):
    lesson = written(tmp_path, EXAMPLE.replace("Le masque cache", f"{HOSTILE} Le masque cache"))

    def copy(name, port=None):
        home = {"GPT_EXPLORER_HOME": str(tmp_path / name)}
        return Server("--lesson", str(lesson), port=port, env=no_hub | home)

    with copy("one") as one, copy("two") as two, two_copies(tmp_path, one, two) as site:
        projector, ann, bo = new_tab(site), new_tab(site, **PHONE), new_tab(site, **PHONE)
        screen, key = projector.page, key_of(one)

        # Only the key starts a class, and it shows nowhere.
        screen.goto(f"{site.url}/teach")
        screen.fill("[name=key]", key_of(two))
        screen.keyboard.press("Enter")
        expect(screen.get_by_role("alert")).to_have_text("That is not the key.")
        assert_accessible(projector)
        screen.fill("[name=key]", key)
        screen.keyboard.press("Enter")
        screen.click("[value=saisons]")
        (code,) = projector.settled().texts(".invitation .code")
        joining = f"{site.url}/join?code={code}"
        qr = segno.make(joining, error="l", micro=False).svg_data_uri(light="#fff", border=3)
        assert screen.get_attribute(".invitation img", "src") == qr
        assert key not in screen.content() + screen.url + screen.evaluate("document.cookie")

        ann.page.goto(joining)
        bo.page.goto(f"{site.url}/join?code=WRONG")
        bo.page.fill("[name=code]", f" {code.lower()}")
        bo.page.keyboard.press("Enter")
        expect(screen.locator(".invitation x-polled")).to_have_text("2 joined")
        projector.press("PageDown")

        # One answer for each browser, whatever it reloads or opens twice.
        ann.page.click("[data-choice=pluie]")
        expect(ann.page.locator("#own")).to_contain_text("Counted")
        assert ann.texts(".still .picture") == [] and "Son premier" not in ann.page.content()
        assert_accessible(ann)
        ann.page.reload()
        expect(ann.page.locator(".choice.own")).to_have_text("rain")
        ann.page.click("[data-choice=pluie]")
        crowd(site.port, code)
        expect(screen.locator("x-polled")).to_contain_text("101 of 101 answered")

        # The instructor's address gives a student no right to reveal, or to save.
        bo.page.goto(screen.url)
        assert "Only the instructor" in bo.settled().message
        bo.press("PageDown")
        assert "votes" not in bo.page.request.get(f"{site.url}/teach?save={code}").text()
        assert bo.page.request.post(f"{site.url}/teach", form={"lesson": "tour"}).status == 403
        bo.page.click("text=Back to the class")
        bo.page.click("[data-choice=hiver]")
        expect(screen.locator("x-polled")).to_contain_text("102 of 102 answered")

        assert projector.press("ArrowRight").texts(".votes") == ["71", "31"]
        expect(ann.page.locator(".reason.own")).to_have_text("Ce mot ne termine pas la liste.")
        expect(ann.page.locator(".still x-plot svg").first).to_be_visible()
        assert ann.texts(".verdict") == projector.texts(".verdict")
        assert projector.press("r").texts(".votes") == ["71", "31"]  # the vote stays closed

        # A student wanders off, and is back in one tap, at wherever the class has got to.
        ann.page.click("text=Try it with your own text")
        assert ann.settled().type("My private words").verdict
        assert ann.texts(".rejoin") == ["Back to the class"]
        projector.press("ArrowRight")
        expect(ann.page.locator(".rejoin")).to_contain_text("A question is waiting.")
        ann.page.click("text=Back to the class")
        ann.page.click("[data-choice=oui]")
        expect(screen.locator("x-polled")).to_contain_text("1 of 2")
        assert "private" not in screen.content() + bo.page.content()

        one.stop()
        expect(bo.page.locator("#connection")).to_have_text("Reconnecting…")
        bo.page.click("[data-choice=non]")
        screen.goto("about:blank")
        with copy("one", one.port) as again:
            expect(bo.page.locator("#own")).to_contain_text("Counted")
            screen.goto(f"{site.url}/teach")
            screen.click("text=Resume")
            assert projector.settled().texts(".lesson h2") == ["Le masque"]
            assert projector.press("PageDown").texts(".votes") == ["1", "1"]
            expect(ann.page.locator(".outcome")).to_contain_text(HOSTILE)

            assert "71 of 102 were right" in projector.press("PageDown").texts(".recap td")
            with screen.expect_download() as saving:
                screen.click("text=Save the answers as CSV")
            rows = csv.DictReader(io.StringIO(saving.value.path().read_text("utf-8-sig")))
            assert [(row["choice"], row["right"], row["votes"]) for row in rows] == [
                ("winter", "yes", "71"),
                ("rain", "no", "31"),
                ("Oui", "no", "1"),
                ("Non", "yes", "1"),
            ]
            projector.click("End class")
            expect(ann.page.locator("main")).to_contain_text("The class has ended.")
            ann.page.click("text=Your own recap")
            assert ann.settled().texts(".recap .wrong") == ["✗ rain", "✗ Oui"]

            # A student who works alone stays on one copy, and goes to the other if it stops.
            view = bo.open("decoding", temperature=1).click("Next token").texts(".mirror, .verdict")
            log = [line.split() for line in (tmp_path / "access.log").read_text().splitlines()]
            (used,) = {upstream for page, upstream, *_ in log if "/decoding?temperature=1" in page}
            (again if used.endswith(f":{again.port}") else two).stop()
            assert bo.reload().texts(".mirror, .verdict") == view
    assert "Traceback" not in one.output + two.output + again.output
