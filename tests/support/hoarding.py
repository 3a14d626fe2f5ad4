"""Work that takes as much memory and time as it is told to."""

import time


def hold(size_bytes, seconds):
    held = b"x" * size_bytes
    time.sleep(seconds)
    return len(held)
