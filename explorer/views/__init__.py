"""One folder a page. A view takes results and returns markup: it reads no setting and runs no job."""
