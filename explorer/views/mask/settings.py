"""The settings and commands of this page."""
