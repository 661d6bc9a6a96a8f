"""The followed token's guess, in plain transformers."""

from core.catalog import Listing
from explorer.views.flow.focus import Focus
from explorer.views.samples import Sample, loading


def sample(listing: Listing, text: str, focus: Focus) -> Sample:
    token, _, probability = focus.guesses(focus.at)[0]
    source = f"""\
final = model(ids, output_hidden_states=True).hidden_states[-1]  # (1, T, D), after the final norm
logits = model.get_output_embeddings()(final)  # (1, T, V)
probs = logits[0, {focus.at}].softmax(-1)
print(f"token {{probs.argmax()}}, probability {{probs.max():.3f}}")"""
    return Sample(loading(listing, text) + source, f"token {token}, probability {probability:.3f}")
