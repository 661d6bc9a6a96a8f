"""One folder a page. A view takes results and returns markup. It reads no setting."""
