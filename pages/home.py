"""Home: the whole model in one picture."""
