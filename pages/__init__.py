"""One script a page: read the controls, call core, lay out the answer."""
