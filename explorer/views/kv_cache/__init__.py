"""The settings, pictures, sentences and code sample of `pages/kv_cache.py`."""
