"""The app around the pages: command, server, state, shared work, views and figures."""
