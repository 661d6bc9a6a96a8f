"""The settings that all pages have: the two models, sharing, presenting, and a page's tabs."""

from dataclasses import dataclass

from core.catalog import BERT, GPT2, Listing, full_name
from explorer.options import OPTIONS
from explorer.session.commands import Command
from explorer.session.declared import Address
from explorer.session.settings import Choice, Flag, Keep, Scope, Setting, Text


@dataclass(frozen=True, eq=False)
class ModelChoice(Setting[Listing]):
    """One of the models that this server offers, of the same kind as the default."""

    @property
    def offered(self) -> list[Listing]:
        return [model for model in OPTIONS.models.values() if model.causal == self.default.causal]

    @property
    def expected(self) -> str:
        return "a model that predicts next tokens" if self.default.causal else "a BERT on offer"

    def parse(self, raw: str) -> Listing:
        listing = OPTIONS.models.get(raw) or OPTIONS.models.get(full_name(raw))
        if listing is None or listing not in self.offered:
            raise ValueError(raw)
        return listing

    def write(self, value: Listing) -> str:
        return value.name


GPT_MODEL = ModelChoice("model", GPT2, "GPT model", scope=Scope.VISIT)
BERT_MODEL = ModelChoice("bert", BERT, "BERT model", scope=Scope.VISIT)
DOWNLOAD = Command("download", Text("model", "", limit=200))
# Go to a lesson (`tour`), or to one of its stops (`tour:mask`).
LESSON = Command("lesson", Text("stop", "resume", limit=400), scope=Scope.VISIT, in_links=True)
PRESENTING = Flag("present", scope=Scope.VISIT, keep=Keep.OWN)
_SHARED = {"stop": "This stop", "view": "This view", "file": "For a lesson file"}
SHARING = Choice("share", "", "What to share", options=_SHARED, keep=Keep.NOWHERE)
REVEALED = Flag("shown", keep=Keep.NOWHERE)  # in presenter mode, the verdict is in view
REFERENCE_TABS = {"why": "Why it works", "code": "Code"}


def tabs(**titles: str) -> Choice:
    """A page's `panel` setting: its main picture, then its experiments."""
    return Choice("panel", next(iter(titles)), "View", options=titles | REFERENCE_TABS)


def names_a_bert(address: Address) -> bool:
    """Whether an address gives a BERT as its `model`."""
    listing = OPTIONS.models.get(full_name(address.get(GPT_MODEL.name, "")))
    return listing is not None and not listing.causal


def upgrade(address: Address) -> Address:
    if names_a_bert(address):
        address[BERT_MODEL.name] = address.pop(GPT_MODEL.name)
    return address
