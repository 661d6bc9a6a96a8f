"""The guided lesson, and presenting."""
