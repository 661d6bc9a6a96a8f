"""Plotly figures, as the plain dictionaries that plotly.js draws."""
