"""The whole pass as one picture, with one lane a token. Home and Inside both draw it."""
