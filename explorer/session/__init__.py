"""One visitor's state: typed settings, commands and links."""
