"""What the bench can be asked to do."""
