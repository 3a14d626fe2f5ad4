"""Pictures, exported files and HTML."""
