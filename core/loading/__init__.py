"""Finding a model's files, and reading them into a model that has been checked."""
