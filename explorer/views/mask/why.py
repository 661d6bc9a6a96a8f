"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
GPT learns by guessing the next [[token]] at every position of a text, all in one pass. Each answer
is right there in the text, one token further on. Without a [[mask]], the model could simply copy
it, and it would learn nothing about language.

The mask works inside [[attention]], in three steps. First, each [[head]] gives every pair of tokens
a [[score]], by matching one token's [[query]] against the other's [[key]]. Second, the [[causal]]
mask replaces the score of every later token with minus infinity, written −∞. Third, [[softmax]]
turns each row of scores into [[weights]] that add up to 100%, and a score of −∞ gets exactly 0.

[[BERT]] needs no such mask. It learns by filling in blanks, and the hidden token has been taken out
of its text. There is nothing to copy, so it can be [[bidirectional]]."""
FORMULA = r"""\text{weights} =
\operatorname{softmax}\!\left(\frac{QK^\top}{\sqrt{d}} + M\right)
\qquad M_{ij} = \begin{cases} 0 & j \le i \\ -\infty & j > i \end{cases}
\qquad d = \text{head size}"""
