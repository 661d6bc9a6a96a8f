"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
Each [[token]] travels through the model as one [[vector]], a long list of numbers. Every [[layer]]
reads that vector and adds to it. Its length never changes, so layers can be stacked as high as we
like.

A layer, also called a transformer block, has two parts. [[Attention]] is the only place where
tokens exchange anything: each one gathers from itself and from earlier ones. The [[feed-forward]]
network then works on each token alone. A model with one such stack is called [[decoder-only]].

At the end, the vector is scored against every token in the [[vocabulary]], and the scores become
probabilities. In the formula, B is the number of texts, T their tokens, D the length of a vector
and V the size of the vocabulary."""
FORMULA = r"""(B, T) \xrightarrow{\text{embed}} (B, T, D) \xrightarrow{\text{layers}} (B, T, D)
\xrightarrow{\text{output head}} (B, T, V)"""
