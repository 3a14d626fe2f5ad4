"""The child process that owns the rig, the jobs that it does, and its handle. See docs/developing.md."""

import logging

logging.getLogger(__name__).addHandler(logging.NullHandler())  # silent unless the program sets logging up
