"""Timings beside plain transformers: `python run.py bench [core] [browser] [class]`."""
