"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
A model never sees letters. A [[tokenizer]] first cuts the text into [[tokens]] from a fixed
[[vocabulary]], and hands over each token's number, called its id. Most tokenizers build that
vocabulary by starting from single [[bytes]] and joining the commonest pair, tens of thousands of
times. This is byte-pair encoding, or BPE. Common words end up as one token, while rare words and
other languages stay in pieces. BERT-base's WordPiece takes the longest token that fits instead.

Each id picks one row of a table. That row is the token's [[embedding]], a list of several hundred
numbers that the model learned in [[training]]. Tokens that are used alike end up with embeddings
that point in a similar direction, which the [[cosine]] below measures.

A token has one embedding, whatever it means in your sentence. The [[layers]] then mix in what the
other tokens say, so that one word can end up as quite different [[vectors]]."""
FORMULA = r"\text{cosine}(a, b) = \frac{a \cdot b}{\lVert a \rVert \, \lVert b \rVert}"
