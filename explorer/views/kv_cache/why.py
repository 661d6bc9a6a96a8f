"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
Under the [[causal]] mask, a new [[token]] cannot change anything before it. So the [[key]] and the
[[value]] of each earlier token stay the same in every [[layer]], and the model can keep them. That
store is the [[KV cache]]. [[BERT]] cannot have one, because there a new token changes them all.

The new token still computes its own [[query]], key, value and [[feed-forward]] step. Only the work
on the earlier tokens is saved. The price is memory, and every conversation needs its own.

Models have ways to lower that price. Several [[heads]] can share one key and one value, a layer
can keep only a [[window]] of the newest tokens, or it can store one compressed [[vector]].

This page gives the least that is needed, and real servers reserve more. A GiB is 1,024³ bytes,
about 7% more than a GB."""
FORMULA = r"""\begin{aligned}\text{bytes} = {} & \text{layers} \times 2
\times \text{key/value heads} \times \text{head size} \\
& \times \text{tokens} \times \text{conversations}
\times \text{bytes a number}\end{aligned}"""
