"""Reading the shape of a KV cache from a config.json."""
