"""`explorer.plot`: the pages' figures for a notebook, with no server."""
