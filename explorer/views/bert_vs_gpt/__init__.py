"""The settings, pictures, sentences and code sample of `pages/bert_vs_gpt.py`."""
