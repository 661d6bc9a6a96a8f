"""Why it works: the explanation in words, and its formula in LaTeX."""

WHY = """\
A chat model still does only one thing: it guesses the next [[token]] of a text. A [[template]]
joins the [[system prompt]] and all the messages into that text, with [[role tokens]] between
them. It ends just where the assistant's words would begin, so the likeliest way to continue it
is a reply.

A [[base model]] has learned from ordinary text, and the template means little to it. A chat
model is a base model that was then [[fine-tuned]] on many example chats in this template. They
taught it to answer, and to write an end token when it has finished. The app stops the reply at
that token.

The model remembers nothing between turns. The earlier messages are simply part of the text, and
the work on them waits in the [[KV cache]]. When the text outgrows the [[context]], something has
to go.

Nothing in this checks a fact. The model writes tokens that fit the text so far, and a made-up
name can fit as well as a true one. That is a [[hallucination]]."""
FORMULA = r"""P(\text{reply}) = \prod_t
P(\text{token}_t \mid \text{the chat in its template},\ \text{the reply so far})"""
