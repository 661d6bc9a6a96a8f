"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
The model only ever does one thing. It gives every [[token]] in its [[vocabulary]] a score, called a
[[logit]], for coming next. To write, we choose one token, add it to the text, and ask again. Each
choice depends on the one before, so a reply has to appear piece by piece.

[[Softmax]] turns the scores into probabilities. The [[temperature]] divides the scores first. A low
one makes the top guess even likelier, and a high one evens the chances out, but it never changes
their order. [[Top-k]], [[top-p]] and [[min-p]] then remove unlikely tokens, and one of the rest is
drawn at random.

A step does not read the whole text again, because the work on earlier tokens waits in the
[[KV cache]]. Only when the text outgrows the [[window]] must all of it be read anew."""
FORMULA = r"""\text{probability}_i =
\frac{e^{\text{logit}_i / \text{temperature}}}{\sum_j e^{\text{logit}_j / \text{temperature}}}"""
