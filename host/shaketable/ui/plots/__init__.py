"""Live plots and drawings."""
