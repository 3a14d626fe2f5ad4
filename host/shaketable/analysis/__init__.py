"""Drift from accelerations, the model's prediction, and the scores. See docs/results.md."""
