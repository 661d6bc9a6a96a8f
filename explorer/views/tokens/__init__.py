"""The settings, pictures, sentences and code sample of `pages/tokens.py`."""
