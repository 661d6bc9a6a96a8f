"""The pages, in teaching order."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "pages"


@dataclass(frozen=True)
class Page:
    path: str
    short: str
    title: str
    question: str
    models: tuple[str, ...] = ("model",)  # the pickers that it shows

    @property
    def folder(self) -> str:
        """The name of its script in `pages`, and of its folder in `explorer/views`."""
        return self.path.replace("-", "_") or "home"

    @property
    def script(self) -> Path:
        return FOLDER / f"{self.folder}.py"


BOTH = "model", "bert"
PAGES = {
    page.path: page
    for page in (
        Page("", "Home", "GPT Explorer", "What does GPT really do with your words?"),
        Page("tokens", "Tokens", "Tokens", "What does the model actually read?", BOTH),
        Page("mask", "Mask", "Mask auditor", "Which tokens is each token allowed to read?", BOTH),
        Page("decoding", "Decoding", "Step-by-step decoding", "How does one guess become a text?"),
        Page(
            "parallel",
            "Parallel",
            "Parallel prediction",
            "How can one pass predict every next token at once?",
        ),
        Page(
            "inside",
            "Inside",
            "Inside the model",
            "What happens between the text and the probabilities?",
        ),
        Page(
            "bert-vs-gpt",
            "BERT vs GPT",
            "BERT vs GPT",
            "What really differs between a reader and a writer?",
            BOTH,
        ),
        Page(
            "kv-cache",
            "KV cache",
            "KV-cache calculator",
            "How much memory does it take to remember a conversation?",
            (),  # only its experiments run a model, and they show the picker
        ),
        Page("train", "Train", "Train your own", "How does a GPT learn, and can it cheat?", ()),
        Page("chat", "Chat", "Chat", "How does a text continuer become an assistant?", ("chat",)),
    )
}
