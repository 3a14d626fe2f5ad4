"""Filtering and resampling of plain arrays. It knows nothing of rigs or runs. Estimates are in `shearframe.measure`."""
