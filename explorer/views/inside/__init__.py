"""The settings, pictures, sentences and code sample of `pages/inside.py`."""
