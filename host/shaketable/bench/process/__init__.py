"""The bench process, and the pipe to it."""
