"""The board: its protocol, the link to it, and writing its firmware."""
