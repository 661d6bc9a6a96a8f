"""The live class: the instructor leads from the app, and phones follow on a light page."""
