"""The errors whose text is written for the person at the screen."""


class InputError(ValueError):
    """Something the user gave cannot be used. The text says why, and is fit to show a student."""


class ModelError(InputError):
    """A model cannot be fetched, read or shown truthfully. The text gives the way out."""
