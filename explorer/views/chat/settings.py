"""The chat page's settings and commands."""

from dataclasses import dataclass

from core.catalog import CHAT, Listing
from core.chat import is_for_chat
from core.limits import Range
from core.sampling import RANGES
from explorer.options import OPTIONS
from explorer.session.commands import Command
from explorer.session.settings import Choice, Example, Index, Keep, Number, Sentence, Text
from explorer.ui.settings import ModelChoice, tabs
from explorer.views.chat.stored import MAX_MESSAGE_CHARS, Conversation


@dataclass(frozen=True, eq=False)
class ChatChoice(ModelChoice):
    @property
    def offered(self) -> list[Listing]:
        return list(filter(is_for_chat, OPTIONS.models.values()))

    @property
    def expected(self) -> str:
        return "a model on offer that has a chat template"


MODEL = ChatChoice("chat", CHAT, "Chat model")
PANEL = tabs(talk="Conversation", four="Four answers", invent="Hallucination")
SAMPLE = Choice(
    "sample",
    "talk",
    "Code for",
    options={name: PANEL.options[name] for name in ("talk", "four", "invent")},
    used_if=(PANEL, ["code"]),
)

_TALKING = PANEL, ["talk", "code"]
# Token ids mean nothing to another model.
TALK = Conversation("talk", keep=Keep.SHARE, reset_by=(MODEL,), used_if=_TALKING)
SYSTEM = Text(
    "system", "", "[[System prompt]]", limit=MAX_MESSAGE_CHARS, keep=Keep.SHARE, used_if=_TALKING
)
DRAFT = Text("message", "", "Type a message", limit=MAX_MESSAGE_CHARS, keep=Keep.TAB)
# It counts through the tokens of all the replies.
PICKED = Index("token", keep=Keep.SHARE, reset_by=(MODEL,), used_if=_TALKING)
TEMPERATURE = Number(
    "temperature", 0.0, "[[Temperature]]", range=RANGES["temperature"], slider=(0, 2, 0.1)
)
SEED = Number("seed", 0, "[[Seed]]", range=RANGES["seed"])
CONTEXT = Number("context", 0, "[[Context]]", range=Range(0, 10**7), names={0: "all of it"})

FRANCE = "What is the capital of France?"
OPENERS = FRANCE, "My name is Ada. Say hello to me.", "Give me one tip for sleeping well."
_QUESTIONS = (
    Example("A question", FRANCE, "Which of the four answer it, and which of them then stop?"),
    Example("An order", "Write a short poem about rain.", "Which obey, and which only carry on?"),
    Example(
        "Half a sentence",
        "Once upon a time, there was a",
        "This is a text to continue, which is the job that a base model was trained for.",
    ),
)
QUESTION = Sentence(
    "question",
    FRANCE,
    "Ask a question",
    examples=_QUESTIONS,
    travels=False,
    used_if=(PANEL, ["four", "code"]),
)
_INVENTIONS = (
    Example(
        "A battle that never was",
        "In what year was the Battle of Quillmarsh?",
        "We made this battle up, so any year that the model gives is a hallucination.",
    ),
    Example(
        "A novel that does not exist",
        "Who is the author of the novel Winter in Velmora?",
        "We made this novel up, so any author that the model names is a hallucination.",
    ),
    Example("A real fact", FRANCE, "This has a true answer. Do the rolls agree on it?"),
)
INVENTED = Sentence(
    "invented",
    _INVENTIONS[0].text,
    "Ask about something that does not exist",
    examples=_INVENTIONS,
    travels=False,
    used_if=(PANEL, ["invent", "code"]),
)

SEND = Command("send", Text("message", "", limit=MAX_MESSAGE_CHARS))
STOP = Command("stop")
AGAIN = Command("again")  # write the last reply anew
TAKE_BACK = Command("take_back")  # return the last message to the box
FORGET = Command("forget")  # drop the oldest turn
# Write this token in place of the picked one, and carry on from there.
SWAP = Command("swap", Number("id", 0, range=Range(0, 10**7)), cancelled_by=(MODEL, PICKED))
