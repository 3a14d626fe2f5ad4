"""Hybrid tests without any I/O: the split system, the loop that couples its parts, and its rehearsal."""
