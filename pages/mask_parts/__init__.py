"""The steps of `pages/mask.py`. Unlike its views, they read settings and start jobs."""
