"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
A new model's [[parameters]] are random numbers. [[Training]] repeats one small step: take a few
pieces of text, guess each next character, and measure the [[loss]], which says how bad the guesses
were. Then every parameter is nudged in the direction that would have lowered the loss. The learning
rate sets the size of the nudge.

The model learns whatever lowers that loss. With the [[mask]], the only way is to learn the patterns
of the text. Without it, the answer sits one place to the right, and copying it is far easier.

When that cheater has to write, there is nothing on the right to copy. So a low training loss does
not prove that a model is good. Judge it on [[held-out]] text, in the way that it will be used.

The formula shows the plain nudge. This page uses AdamW, which also smooths and rescales it."""
FORMULA = r"""\text{parameter} \leftarrow \text{parameter} - \text{learning rate} \times
\frac{\partial\, \text{loss}}{\partial\, \text{parameter}}"""
