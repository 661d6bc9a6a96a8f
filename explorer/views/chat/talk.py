"""The conversation: bubbles, beside the one long text that the model reads."""

from typing import Any

from markupsafe import Markup

from core.chat import has_ended, own_system_prompt, special_spellings
from core.kv_memory import PRESETS
from core.network.model import Model
from core.sampling import Distribution
from core.text.tokens import Vocabulary
from explorer.session.action import Action
from explorer.ui import controls
from explorer.ui.controls import button
from explorer.ui.markup import NOTHING, chip, columns, h, heading, join, meter, picture
from explorer.ui.words import caption, chance, count, hint, memory, named, ordinal, say, verdict
from explorer.views.chat import settings as s
from explorer.views.chat.state import Chat
from explorer.views.chat.stored import MAX_REPLY_TOKENS, Turns
from explorer.views.chat.text import role, running, typed
from explorer.views.kv_cache import settings as calculator

_ALTERNATIVES = 5
_FLOAT32_BYTES = 4


def screen(bubbles: Markup, composer: Markup, beside: Markup) -> Markup:
    """The box keeps its place whatever is above it, so that it never loses the focus."""
    sides = columns(join(bubbles, composer), join(heading("What the model really reads"), beside))
    return picture(sides, style="chat")


def composer(draft: str, turns: Turns, rare: Markup, problem: str | None, ready: bool) -> Markup:
    box = controls.text_area(s.DRAFT, draft, id="message", dir="auto", data_command=s.SEND.name)
    send = h(f"button.button.{'primary' if ready else ''}", "Send", data_sends="message")
    going = any(turn.open for turn in turns)
    tools = h(
        "div.toolbar",
        button("Stop", s.STOP(), "quiet", enabled=going),
        button("Answer again", s.AGAIN(), "quiet", enabled=bool(turns)),
        button("Take back", s.TAKE_BACK(), "quiet", enabled=bool(turns)),
        button("New chat", s.TALK.reset() | s.PICKED.reset(), "quiet", enabled=bool(turns)),
        rare,
    )
    return h("div.composer", h("div.row", box, send), tools, controls.problem_note(problem))


def _scroller(style: str, label: str, *content: Any, **attributes: Any) -> Markup:
    """It keeps its end in view as that grows."""
    inner = h("div", *content)
    return h(f"div.follow.{style}", inner, tabindex=0, role="group", aria_label=label, **attributes)


def waiting(turns: Turns) -> Markup:
    """The bubbles while there is no model to spell or write replies."""
    sent = (h("p.bubble.user", turn.message, dir="auto") for turn in turns)
    promise = caption(
        "Here you will chat with a small model. Beside the bubbles you will see the one long text "
        "that it really reads, and you can click any [[token]] of a reply to see what else it "
        "could have written."
    )
    return _scroller("bubbles", "The conversation", promise, sent)


def bubbles(chat: Chat) -> Markup:
    if not chat.turns:
        openers = (button(text, s.SEND(text)) for text in s.OPENERS)
        start = h("div.openers", caption("Type a message below, or send one of these."), openers)
        return _scroller("bubbles", "The conversation", start)
    vocabulary, shown, first = chat.model.vocabulary, [], 0
    for at, turn in enumerate(chat.turns):
        picked = chat.picked[1] if chat.picked and chat.picked[0] == at else None
        pieces = zip(vocabulary.prose(turn.reply), vocabulary.spell(turn.reply).kinds, strict=True)
        tokens = [
            h(
                "span.selected" if place == picked else "span",
                role(piece) if kind == "special" else piece,
                action=s.PICKED.to(first + place),
            )
            for place, (piece, kind) in enumerate(pieces)
        ]
        first += len(turn.reply)
        shown.append(h("p.bubble.user", typed(vocabulary, turn.message), dir="auto"))
        if tokens or turn.open:
            shown.append(h(f"p.bubble.reply.{'open' if turn.open else ''}", tokens, dir="auto"))
    label = "The conversation. The arrow keys pick a token of a reply."
    return _scroller("bubbles", label, shown, data_arrows=True)


def system_box(vocabulary: Vocabulary, system: str, problem: str | None) -> Markup:
    text = system or own_system_prompt(vocabulary)
    box = controls.text_area(
        s.SYSTEM, text, dir="auto", aria_label="System prompt", placeholder="The model's own"
    )
    return h(
        "label.field.system", h("span", say(s.SYSTEM.label)), box, controls.problem_note(problem)
    )


def long_text(chat: Chat) -> Markup:
    vocabulary = chat.model.vocabulary
    written = h("span.own-words", running(vocabulary, chat.reply))
    return _scroller("long-text", "The text", running(vocabulary, chat.prompt), written)


def filling(chat: Chat) -> Markup:
    """How much of the context the text takes, and of memory."""
    model, used = chat.model, len(chat.ids)
    amount = f"{used:,} of {count(chat.limit, 'token')}"
    nbytes = say(
        "A [[KV cache]] for them takes **{size}**.", size=memory(used * token_bytes(model))
    )
    link = controls.link("kv-cache", "Open in the calculator", _sized(model, used), "onward")
    bar = meter(say("[[Context]]"), min(used / chat.limit, 1), amount, "gpt")
    return h("div.filling", bar, h("p.caption", nbytes, " ", link))


def token_bytes(model: Model) -> int:
    """A key and a value in each layer."""
    return 2 * model.anatomy.layers * model.anatomy.sizes["K"] * _FLOAT32_BYTES


def _sized(model: Model, tokens: int) -> Action:
    load = calculator.TOKENS.to(tokens) | calculator.DTYPE.to("float32")
    base = s.MODEL.default.base
    if base and model.title == s.MODEL.default.title and base.title in PRESETS:
        return load | calculator.PRESET.to(base.title)
    anatomy = model.anatomy
    return (
        load
        | calculator.SOURCE.to("custom")
        | calculator.LAYERS.to(anatomy.layers)
        | calculator.HEADS.to(anatomy.heads)
        | calculator.KV_HEADS.to(anatomy.kv_heads)
        | calculator.HEAD_SIZE.to(anatomy.sizes["K"] // anatomy.kv_heads)
    )


def _label(chat: Chat, token: int) -> str:
    """The tokens before it may hold the start of its character."""
    return chat.model.vocabulary.spell([*chat.ids[-3:], token]).labels[-1]


def _picked_token(chat: Chat) -> int:
    return chat.turns[chat.at].reply[len(chat.reply)]


def alternatives(chat: Chat, prediction: Distribution) -> Markup:
    """What could have come in place of the picked token. A click carries on from another."""
    written, probs = _picked_token(chat), prediction.probs
    tokens = list(dict.fromkeys([*prediction.order[:_ALTERNATIVES].tolist(), written]))
    rows = (
        h(
            f"button.meter.{'chosen' if token == written else 'gpt'}",
            h("span", chip(_label(chat, token), "chosen" if token == written else "")),
            h("span.bar", style=f"--share:{probs[token] / probs[tokens[0]]:.3f}"),
            h("span.value", chance(float(probs[token]))),
            action=s.SWAP(token),
        )
        for token in tokens
    )
    close = button("Close", s.PICKED.reset(), "small", key="Escape")
    return h("div.alternatives", h("h3", "What could come next", close), rows)


def picked_finding(chat: Chat, prediction: Distribution) -> Markup:
    token, top = _picked_token(chat), int(prediction.order[0])
    template = "After these {read}, the model's top guess is {token}, at {share}."
    if token != top:
        template = "After these {read}, {token} ranks {rank}, at {share}. The top guess is {top}."
    sentence = say(
        template,
        read=count(len(chat.ids), "token"),
        token=named(_label(chat, token), "chosen"),
        share=chance(float(prediction.probs[token])),
        rank=ordinal(prediction.rank(token)),
        top=named(_label(chat, top)),
    )
    way_on = hint("Click a row to carry on from that token. It replaces the rest of the chat.")
    return join(verdict(sentence), way_on)


def finding(chat: Chat) -> Markup:
    read, wrote = count(len(chat.prompt), "token"), count(len(chat.reply), "token")
    ended = has_ended(chat.model, chat.reply)
    if chat.is_full and not ended:
        return _full(chat)
    if not chat.turns:
        template = "Before you type a word, the [[template]] has already made a text of {read}."
    elif chat.is_writing:
        template = "The model has one text of {read} to continue, a token at a time."
    elif ended:
        template = (
            "This reply continues one text of {read}. It adds {wrote}, and the last, {end}, ends "
            "the model's turn."
        )
    elif len(chat.reply) >= MAX_REPLY_TOKENS:
        template = "The model had written no end token after {wrote}, so this page cut it off."
    else:
        template = "This reply continues one text of {read}. It was stopped after {wrote}."
    end = role(chat.model.vocabulary.label(chat.reply[-1])) if ended else NOTHING
    return join(verdict(say(template, read=read, wrote=wrote, end=end)), _hint(chat))


def _hint(chat: Chat) -> Markup:
    texts = chat.system, *(turn.message for turn in chat.turns[-1:])
    if found := special_spellings(chat.model.vocabulary).search("\n".join(texts)):
        return hint(
            "**The {spelling} that you typed is not a [[role token]].** It is split like any other "
            "text. Only the template can put the real token in.",
            spelling=found[0],
        )
    if chat.turns:
        return hint("Click any token of a reply to see what else the model could have written.")
    return hint(
        "The rounded labels are [[role tokens]]. They mark where a message starts and ends."
    )


def _full(chat: Chat) -> Markup:
    sentence = say(
        "**The [[context]] is full.** The text has {used}, and the limit is {limit}, so there is "
        "no room for another token.",
        used=count(len(chat.ids), "token"),
        limit=f"{chat.limit:,}",
    )
    own = chat.model.vocabulary.full_context
    limit = f"The model itself can read {own:,}. " if own > chat.limit else ""
    if chat.at < 1:
        return join(
            verdict(sentence),
            hint("{limit}Take your message back, or start a new chat.", limit=limit),
        )
    remark = "A chatbot now drops or summarises its oldest turns, and so forgets what they said. "
    forget = button("Drop the oldest turn", s.FORGET(), "small")
    return join(verdict(sentence), h("p.hint", limit, remark, forget))
