"""Work that all visitors share: the worker, its results, loaded models and training runs."""
