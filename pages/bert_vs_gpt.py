"""BERT vs GPT: what really differs between a reader and a writer?"""

from core.catalog import GPT2
from explorer.ui import component as ui
from explorer.ui import controls, models, picker
from explorer.ui.panels import panels
from explorer.views import blanks, samples
from explorer.views.comparison import comparison
from explorer.views.ledger import ledgers
from explorer.views.scaling import scaling

VIEWS = {"table": "Side by side", "ledger": "Parameter ledger", "scaling": "From GPT-2 to GPT-3"}
WHY = """\
BERT and GPT are built from the same layer: attention, then a feed-forward network, each with a
[[residual]] connection. The mask has no [[parameters]]: it only decides which scores count. So the
two can share every size, and still do different jobs.

BERT learns to fill in blanks, so it may read both sides. That suits understanding a
finished text. GPT learns to predict the next [[token]], so it is [[causal]]. That lets it write,
and gives it a lesson at every position instead of only at the blanks.

The other differences are choices that either kind of model could make."""
FORMULA = r"""\text{BERT: } p(x_t \mid x_0 \dots x_{t-1},\; x_{t+1} \dots x_{T-1})
\qquad \text{GPT: } p(x_t \mid x_0 \dots x_{t-1})"""

view, buttons = controls.choose("view", "View", VIEWS)
ui.show(controls.toolbar(buttons))

gpt, bert = models.gpt(), models.bert()
if view == "table":
    ui.show(comparison(bert, gpt))
elif view == "ledger":
    ui.show(ledgers(bert, gpt))
else:
    ui.show(scaling(models.model(GPT2)))


def code() -> samples.Sample:
    counts = gpt.anatomy.parameters, bert.anatomy.parameters
    return samples.parameters(picker.chosen(), picker.chosen(causal=False), counts)


panels({"blank": ("Blank a word", lambda: blanks.experiment(bert, gpt))}, WHY, FORMULA, code)
