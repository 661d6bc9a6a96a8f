"""How much input is accepted. Anything larger is refused before any work is done on it."""

MAX_TEXT_CHARS = 50_000
MAX_SERVED_TOKENS = 2_048  # the app's visitors share memory; `core` reads a whole context
MAX_SEED = 2**32 - 1
MIN_TRAINING_CHARS = 1_000
MAX_TRAINING_CHARS = 1_000_000
MAX_TRAINING_BYTES = 4 * MAX_TRAINING_CHARS
MAX_ALPHABET = 5_000  # different characters in a training text
