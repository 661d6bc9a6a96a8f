import numpy as np
import pytest
import torch

import core
from core import chat
from core.catalog import CATALOG, CHAT, Listing
from core.chat import Turn
from core.loading import hub
from core.sampling import Sampler
from tests import shared
from tests.chat_models import save_chat

QUESTION = "What is the capital of France?"
CHATS = [("", ["Hi"]), ("Be brief.", [" שלום 🍕\n", "Hello {{ x }}", "And?"])]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chatty")
    network, tokenizer = save_chat(folder, sliding_window=40)
    return core.load_model(str(folder)), network, tokenizer


@pytest.fixture(params=["tiny", shared.case(CHAT.name)])
def any_chat(request, tiny):
    name = request.param
    if name == "tiny":
        return tiny
    return shared.load(name), shared.plain(name), shared.tokenizer(name)


@pytest.mark.parametrize(("system", "texts"), CHATS)
def test_the_prompt_is_that_of_transformers(any_chat, system, texts):
    model, _, tokenizer = any_chat
    messages = chat.as_messages(system, texts)
    options = {"conversation": messages, "add_generation_prompt": True}
    assert core.chat_prompt(model, messages) == tokenizer.apply_chat_template(
        tokenize=False, **options
    )
    replies = [(*tokenizer.encode(text), tokenizer.eos_token_id) for text in texts[1::2]]
    turns = list(map(Turn, texts[::2], [*replies, ()]))
    expected = tokenizer.apply_chat_template(**options)["input_ids"]
    assert list(chat.prompt_ids(model, turns, system)) == expected


def test_a_typed_role_token_stays_text(any_chat):
    model, _, tokenizer = any_chat
    typed = "a " + " ".join(tokenizer.all_special_tokens) + "system\nb"
    ids, harmless = (chat.prompt_ids(model, [Turn(text)], text) for text in (typed, "a"))
    specials = [[id for id in x if id in tokenizer.all_special_ids] for x in (ids, harmless)]
    assert specials[0] == specials[1]
    assert tokenizer.decode(ids) == core.chat_prompt(model, chat.as_messages(typed, [typed]))
    assert tokenizer.eos_token_id in core.tokenize(model, typed).ids  # other pages are unchanged


def test_a_reply_keeps_its_tokens(any_chat):
    model, _, tokenizer = any_chat
    letters = (*(tokenizer.encode(letter)[0] for letter in "Paris"), tokenizer.eos_token_id)
    first = chat.prompt_ids(model, [Turn("Hi")]) + letters
    assert chat.prompt_ids(model, [Turn("Hi", letters), Turn("So?")])[: len(first)] == first


def test_answers_are_those_of_generate(any_chat):
    model, network, _ = any_chat
    prompts = [chat.prompt_ids(model, [Turn(text)]) for text in ("Hi", QUESTION)]
    for answer in chat.answers(model, [(prompt, Sampler()) for prompt in prompts], 9):
        ids = network.generate(torch.tensor([answer.prompt]), max_new_tokens=9, do_sample=False)
        assert tuple(ids[0].tolist()) == answer.prompt + answer.ids
        probs = network(ids).logits[0, len(answer.prompt) - 1 : -1].softmax(-1).amax(-1)
        np.testing.assert_allclose(answer.probs, probs, atol=1e-4)
        assert len(repr(answer)) <= 200


@pytest.mark.slow
def test_the_capital_of_france():
    model = shared.load(CHAT.name)
    prompts = chat.plain_ids(model.vocabulary, QUESTION), chat.prompt_ids(model, [Turn(QUESTION)])
    bare, templated = chat.answers(model, [(prompt, Sampler()) for prompt in prompts], 20)
    assert model.vocabulary.text(bare.ids) == "<|im_end|>" and len(templated.prompt) == 37
    assert model.vocabulary.text(templated.ids) == "The capital of France is Paris.<|im_end|>"


def test_bad_chats_are_explained(tiny, gpt, tmp_path):
    with pytest.raises(core.InputError, match="no chat template"):
        core.chat_prompt(gpt, chat.as_messages("", ["Hi"]))
    for messages in [], "Hi", [{"role": "user"}]:
        with pytest.raises(core.InputError, match="list of messages"):
            core.chat_prompt(tiny[0], messages)
    save_chat(tmp_path, "{{ raise_exception('No system role') }}")
    with pytest.raises(core.InputError, match="No system role"):
        core.chat_prompt(core.load_model(str(tmp_path)), chat.as_messages("a", ["Hi"]))


def test_a_template_is_found_in_its_own_file(tiny, tmp_path):
    assert chat.own_system_prompt(tiny[0].vocabulary) == "Be kind."
    save_chat(tmp_path)
    assert chat.is_for_chat(Listing("chatty", "chatty", True, folder=str(tmp_path)))
    (tmp_path / "chat_template.jinja").unlink()
    assert not hub.has_chat_template(str(tmp_path))


@pytest.mark.slow
def test_the_catalogue_knows_its_chat_models():
    for listing in CATALOG.values():
        hub.fetch_config(listing.source)
        assert chat.is_for_chat(listing) == hub.has_chat_template(listing.source)
    assert shared.tokenizer(CHAT.name).get_vocab() == shared.tokenizer(CHAT.base.name).get_vocab()
