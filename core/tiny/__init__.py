"""A GPT that is small enough to train in seconds, and the questions put to it."""
