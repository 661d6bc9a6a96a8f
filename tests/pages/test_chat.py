import random
from urllib.parse import parse_qsl, urlsplit

import pytest

import core
from core.catalog import CHAT, Listing
from core.chat import Answer, Turn, as_messages
from core.network import forward
from explorer.options import OPTIONS
from explorer.runtime import library
from explorer.session import messages
from explorer.ui.settings import SHARING
from explorer.views.chat import experiments
from explorer.views.chat import settings as s
from explorer.views.chat.stored import MAX_MESSAGE_CHARS, MAX_TURNS
from tests.chat_models import save_chat
from tests.pages.visiting import assert_sample_prints_the_result, parse, visit
from tests.shared import AWKWARD

TALK = s.TALK.write((Turn("Hi", (70, 71, 2)), Turn("And <s>?", (72, 73))))
# States besides each tab as it opens.
VIEWS = [{"talk": TALK, "token": 1}, {"talk": TALK, "context": 40}]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """An added chat model, named by its folder so that a code sample can load it."""
    folder, base = (str(tmp_path_factory.mktemp(name)) for name in ("chatty", "base"))
    save_chat(base, None, initializer_range=0.3)
    saved = save_chat(folder)
    listing = Listing(folder, "chatty", True, None, folder, Listing(base, "base", True, None, base))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(OPTIONS.models, folder, listing)
        patch.setattr("explorer.views.chat.state.MAX_REPLY_TOKENS", 6)
        yield folder, *saved


def finished(student):
    while student.root.all("x-tick"):
        student.act()
    return student


def turns(student):
    return student.app.session_state["visit"].get("chat", s.TALK)


def test_a_reply_streams_and_is_that_of_generate(tiny):
    name, network, tokenizer = tiny
    student = visit("chat", chat=name, system="Be odd.").act(s.SEND("Hi"))
    assert student.texts(".bubble") == ["Hi", ""]
    ids = tokenizer.apply_chat_template(as_messages("Be odd.", ["Hi"]), return_tensors="pt")
    expected = network.generate(**ids, max_new_tokens=6, do_sample=False)[0].tolist()
    assert turns(finished(student)) == (Turn("Hi", tuple(expected[len(ids.input_ids[0]) :])),)
    assert f"{len(expected)} of 512" in student.texts(".filling")[0]


def test_a_new_turn_reads_only_its_own_tokens(tiny, monkeypatch):
    student = finished(visit("chat", chat=tiny[0]).act(s.SEND("A first message, of some length")))
    before, read, run = len(student.texts(".long-text")[0]), [], forward._run

    def counted(model, this_pass, **inputs):
        read.append(inputs["input_ids"].numel())
        return run(model, this_pass, **inputs)

    monkeypatch.setattr(forward, "_run", counted)
    finished(student.act(s.SEND("So?")))
    assert 0 < sum(read) <= len("_/_user_So?/_assistant_") + 6 < before


def test_quick_messages_are_each_answered_and_stop_stops(tiny):
    student = finished(visit("chat", chat=tiny[0]).act(s.SEND("a"), s.SEND("a"), s.SEND(" ")))
    assert [(turn.message, bool(turn.reply)) for turn in turns(student)] == [("a", True)] * 2
    student.act(s.SEND("b")).click("Stop").act()
    assert turns(student)[-1] == Turn("b") and "was stopped" in student.verdict
    assert len(turns(student.act(s.DRAFT.to("typing")))) == 3
    assert (
        student.click("Take back").root.all("#message")[0].attributes["data-value"] == "b\ntyping"
    )


def test_a_message_outlasts_a_quick_change_of_tab(tiny):
    student = visit("chat", chat=tiny[0]).act(s.SEND("Hi"), s.PANEL.to("why"))
    assert student.act(s.PANEL.reset()).texts(".user") == ["Hi"]


def test_carrying_on_from_another_token(tiny):
    student = visit("chat", chat=tiny[0], talk=TALK)
    rows = student.act(student.root.all(".reply span")[1].action).root.all("button.meter")
    assert "top guess" in student.verdict and "And" not in student.texts(".long-text")[0]
    (turn,) = turns(finished(student.act(rows[2].action)))
    assert turn.reply[:2] == (70, int(rows[2].action.do["swap"])) and len(turn.reply) > 2


def test_a_typed_role_token_is_shown_as_text(tiny):
    student = visit("chat", chat=tiny[0], talk=TALK)
    assert student.texts(".long-text .role").count("<s>") == 5
    assert student.texts(".lookalike bdi") == ["<s>"] * 2 and "not a role token" in student.text


def test_only_share_and_the_tab_hold_the_conversation(tiny):
    student = visit("chat", chat=tiny[0], talk=TALK, system="Secret").act(s.DRAFT.to("draft"))
    assert student.address.keys() == {"chat"}
    link = student.act(SHARING.to("view")).root.all("#link")[0].attributes["data-value"]
    shared = dict(parse_qsl(urlsplit(link).query))
    assert shared == {"chat": tiny[0], "talk": TALK, "system": "Secret"}
    copy = messages.to_copy(student.app.session_state["visit"], {})["chat"]["settings"]
    assert copy == shared | {"message": "draft"}


@pytest.mark.parametrize(
    "talk",
    [
        "Hi",
        "[" * 5_000,
        "[]",
        '[2,["a","",0]]',
        '[1,["a","-1",0]]',
        '[1,["a","260",0]]',
        '[1,["\\ud800","",0]]',
        s.TALK.write((Turn("a", (5,) * 257),)),
        s.TALK.write((Turn("a"),) * (MAX_TURNS + 1)),
    ],
    ids=lambda talk: talk[:16],
)
def test_a_bad_conversation_is_refused(tiny, talk):
    student = visit("chat", chat=tiny[0], talk=talk)
    assert "in format 1" in student.notes and not turns(student)


def test_a_message_that_does_not_fit_is_not_lost(tiny):
    long = "a" * MAX_MESSAGE_CHARS
    student = finished(visit("chat", chat=tiny[0]).act(s.SEND(long)))
    assert "context is full" in student.verdict and student.texts(".user") == [long]
    student.act(s.TALK.to((Turn("a"),) * MAX_TURNS), s.SEND("one more"))
    assert student.root.all("#message")[0].attributes["data-value"] == "one more"


def test_dropping_the_oldest_turn_makes_room(tiny):
    student = finished(visit("chat", chat=tiny[0], talk=TALK, context=75).act(s.SEND("c")))
    assert "context is full" in student.verdict and not turns(student)[-1].reply
    assert turns(finished(student.click("Drop the oldest")))[-1].reply


@pytest.mark.slow
def test_awkward_text_stays_text(tiny, monkeypatch):
    monkeypatch.setattr(experiments, "STEPS", 4)
    student = visit("chat", chat=tiny[0])
    for text in AWKWARD.values():
        student.act(s.PANEL.reset(), s.TALK.reset(), s.SEND(text)).act()
        if text.strip() and not student.notes:
            assert turns(student)[0].message == text and (student.verdict or student.problems)
        for panel, setting in ("four", s.QUESTION), ("invent", s.INVENTED):
            student.act(s.PANEL.to(panel), setting.to(text))
            assert (student.verdict or student.problems) and not student.root.all("img")


def test_the_calculator_agrees(tiny):
    student = visit("chat", chat=tiny[0], talk=TALK)
    (size,) = student.texts(".filling b")
    assert size in student.click("Open in the calculator").verdict


def test_it_asks_before_it_downloads(monkeypatch):
    monkeypatch.setattr(library, "on_its_way", lambda listing: False)
    student = visit("chat").act(s.SEND("Hi"))
    assert student.texts(".primary") == ["Download 271 MB"] and student.texts(".user") == ["Hi"]


def test_other_pages_offer_the_template(tiny):
    student = visit("decoding", model=tiny[0], text="Hi").click("Use the template")
    assert student.address["text"] == core.chat_prompt(
        core.load_model(tiny[0]), as_messages("", ["Hi"])
    )
    assert not student.texts(".offer") and not visit("decoding").texts(".offer")


def test_the_verdicts_follow_the_answers(tiny):
    model, rng = core.load_model(tiny[0]), random.Random(0)
    for _ in range(60):
        texts = [tuple(rng.choices([70, 71], [5, 1], k=rng.randint(1, 3))) for _ in range(4)]
        found = [Answer((5,), ids, (0.5,) * len(ids), rng.random() < 0.6) for ids in texts]
        said = parse(experiments.rolls_finding(model, found)).all(".verdict")[0].text
        assert ("same answer" if len(set(texts)) == 1 else f"{len(set(texts))} different") in said
        assert ("very first" in said) == (len({ids[0] for ids in texts}) > 1)
        said = parse(experiments.four_finding(found[:2], found[2:])).all(".verdict")[0].text
        stopped = sum(answer.ended and len(answer.ids) > 1 for answer in found)
        assert said.count(" model ") == stopped % 4 and said.startswith("None") == (not stopped)


@pytest.mark.parametrize(
    "settings", [{}, {"talk": TALK, "token": 4}, {"sample": "four"}, {"sample": "invent"}]
)
def test_the_code_samples(tiny, settings):
    assert_sample_prints_the_result("chat", chat=tiny[0], **settings)


@pytest.mark.slow
def test_the_code_sample_of_the_real_model():
    assert_sample_prints_the_result("chat", chat=CHAT.name)


@pytest.mark.slow
def test_what_the_real_models_say():
    four = visit("chat", panel="four")
    assert four.texts(".cell .prose")[2:] == [
        "<|im_end|>",
        "The capital of France is Paris.<|im_end|>",
    ]
    assert four.verdict.startswith("Only the fine-tuned model in the template")
    invent = visit("chat", panel="invent")
    assert "4 different" in invent.verdict and "This model is tiny" in invent.text
    assert "Paris" in visit("chat", panel="invent", invented=s.FRANCE).verdict
