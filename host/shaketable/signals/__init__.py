"""Signal processing on plain arrays. It knows nothing of rigs or runs."""
