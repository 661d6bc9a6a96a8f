"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
In [[training]], the whole text is known from the start. The [[mask]] lets each position read only
the text up to itself, exactly as if the text ended there. So one pass through the model makes an
honest guess after every [[token]] at once, and that is what makes training fast.

The text is its own answer key: the right answer at each position is the token that comes next. The
last position guesses too, but nothing follows it, so it is not scored. The less probability a guess
gave to the real token, the greater its [[surprise]]. The [[loss]] is the average surprise.

Writing cannot work this way. There, the next token does not exist until the model has chosen it."""
FORMULA = r"""\text{loss} = -\frac{1}{T-1} \sum_{t=0}^{T-2} \ln p(x_{t+1} \mid x_0 \dots x_t)
\qquad \text{perplexity} = e^{\text{loss}}"""
