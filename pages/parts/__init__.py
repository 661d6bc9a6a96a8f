"""The longer steps of the page scripts. Unlike views, they read settings and start jobs."""
