"""The use cases that the command line, the window and notebooks share."""
