"""A loaded model, and the one forward pass that runs and records it."""
