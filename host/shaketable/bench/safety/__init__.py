"""What stops a run, and what follows a stop."""
