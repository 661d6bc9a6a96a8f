"""What each page shows: results from `core`, turned into pictures and sentences."""
