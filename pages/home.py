"""Home: what GPT does, in one live picture."""

import streamlit as st

from explorer.runtime.writer import Writer
from explorer.ui import component as ui
from explorer.ui import controls, models
from explorer.ui.hints import token_hints
from explorer.views import home

EXAMPLES = {
    "A greeting": "Thank you very much for your",
    "A story": "Once upon a time, there was a",
    "Counting": "one, two, three,",
    "Code": "import numpy as",
}

text, box = controls.sentence(EXAMPLES)
ui.show(box)
picture = st.container()
ui.show(home.tour())  # sent first, so that the other pages can be opened while the model loads

with picture, ui.explained():
    model = models.gpt()
    tokens = model.vocabulary.tokenize(text)
    context = Writer(model, tokens.ids, model.vocabulary.context).context(())
    ui.show(home.picture(model, text, context), token_hints(tokens))
