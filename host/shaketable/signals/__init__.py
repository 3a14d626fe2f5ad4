"""Signal processing on plain arrays. It knows nothing of rigs or runs.

What identification needs too (the drift filter's gain, Welch's spectra, lag from phase) is in `shearframe.signals`.
"""
