"""The errors whose text is written for the person at the screen."""


class InputError(ValueError):
    """Something the user gave cannot be used. The text says why, and is fit to show a student."""


class ModelError(InputError):
    """A model cannot be fetched, read or shown truthfully. The text gives the way out."""


class DamagedError(ModelError):
    """A model's file is there, and cannot be read."""


class BusyError(InputError):
    """There is no room for more work now. Asking again later will do."""
