"""The board: its protocol, the link to it, and writing its firmware."""

import logging

logging.getLogger(__name__).addHandler(logging.NullHandler())  # silent unless the program sets logging up
