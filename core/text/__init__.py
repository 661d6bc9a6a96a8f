"""Text to tokens, and tokens to labels that a person can read."""
