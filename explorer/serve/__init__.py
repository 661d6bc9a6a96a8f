"""The command, the web server's routes, start-up, and the script that answers each click."""
