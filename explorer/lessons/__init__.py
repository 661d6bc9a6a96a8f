"""Lessons: their files, a student's way through them, presenting, and the handout."""
