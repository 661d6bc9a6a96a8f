"""Each of the chat page's results, in plain transformers."""

from collections.abc import Sequence

from core.catalog import Listing
from core.chat import Answer, as_messages, has_ended
from core.network.model import Model
from core.sampling import Distribution
from core.text.tokens import Ids
from explorer.views.chat.experiments import STEPS
from explorer.views.chat.state import Chat
from explorer.views.chat.talk import token_bytes
from explorer.views.samples import Sample


def _start(listing: Listing, model: Model, messages: list[dict[str, str]], prompt: Ids) -> str:
    """Code that loads `model`, and turns the messages into `ids`."""
    encoded = model.vocabulary.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
    listed = "".join(f"    {message!r},\n" for message in messages)
    ids = 'tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]'
    if tuple(encoded["input_ids"]) != prompt:
        ids += (
            "\n# The page keeps a typed role token as text, and each reply in the tokens that it"
            f"\n# was written with. So its ids differ:\nids = {list(prompt)}"
        )
    return f"""\
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

name = {listing.name!r}{"  # the model's folder" if listing.folder else ""}
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
torch.set_grad_enabled(False)

messages = [
{listed}]
ids = {ids}
"""


def talk(listing: Listing, chat: Chat, prediction: Distribution) -> Sample:
    """`prediction` is what follows the chat's text."""
    model, texts = chat.model, []
    for turn in chat.turns[: chat.at + 1]:
        words = turn.reply[:-1] if has_ended(model, turn.reply) else turn.reply
        texts += [turn.message, model.vocabulary.tokenizer.decode(words)]
    source = _start(listing, model, as_messages(chat.system, texts[:-1]), chat.prompt)
    if chat.reply:
        source += f"ids += {list(chat.reply)}  # the reply so far\n"
    source += """\
output = model(torch.tensor([ids]))
probs = output.logits[0, -1].softmax(-1)  # (V,): the alternatives for the next token
cache = sum(layer.keys.nbytes + layer.values.nbytes for layer in output.past_key_values.layers)
print(f"{len(ids)} tokens, {cache} bytes of cache,", end=" ")
print(f"token {probs.argmax()} leads with {probs.max():.3f}")"""
    used, probs = len(chat.ids), prediction.probs
    return Sample(
        source,
        f"{used} tokens, {used * token_bytes(model)} bytes of cache, "
        f"token {probs.argmax()} leads with {probs.max():.3f}",
    )


def four(listing: Listing, question: str, rows: Sequence[tuple[Model, Sequence[Answer]]]) -> Sample:
    """`rows` holds the fine-tuned model with its answers, and then any base model."""
    model, (_, templated) = rows[0]
    source = _start(listing, model, as_messages("", [question]), templated.prompt)
    source += "bare = tokenizer(messages[0]['content'], split_special_tokens=True).input_ids\n"
    source += "models = [model]\n"
    if listing.base and len(rows) > 1:
        base = f"AutoModelForCausalLM.from_pretrained({listing.base.name!r}, dtype=torch.float32)"
        source += f"models.append({base})\n"
    source += f"""\
answers = []
for model in models:
    for prompt in bare, ids:
        written = model.generate(torch.tensor([prompt]), max_new_tokens={STEPS}, do_sample=False)
        answers.append(tokenizer.decode(written[0, len(prompt) :]))
print(answers)"""
    decode = model.vocabulary.tokenizer.decode
    return Sample(source, str([decode(answer.ids) for _, answers in rows for answer in answers]))


def invent(listing: Listing, model: Model, question: str, answer: Answer) -> Sample:
    source = _start(listing, model, as_messages("", [question]), answer.prompt)
    source += f"""\
answer = {list(answer.ids)}  # the page's first roll
logits = model(torch.tensor([ids + answer])).logits[0, len(ids) - 1 : -1]  # (answer, V)
probs = logits.softmax(-1)[range(len(answer)), answer]  # one for each token of the answer
print(f"its tokens have from {{probs.min():.3f}} to {{probs.max():.3f}}")"""
    return Sample(
        source, f"its tokens have from {min(answer.probs):.3f} to {max(answer.probs):.3f}"
    )
