"""Where samples are missing, and a quick way across them.

A curve keeps the crest that a gap hides, which a decay is measured by. It is not good enough to integrate: for that
see `measure.drift.gaps`.
"""

import numpy as np
import scipy  # its subpackages load on first use

from shearframe.arguments import Array, Mask


def filled(values: Array) -> Array:
    """A signal without its mean, and with a curve drawn through each NaN."""
    known = np.flatnonzero(np.isfinite(values))
    if len(known) <= 1:
        return np.zeros_like(values)
    if len(known) == len(values):
        return np.asarray(values - values.mean())
    curve = scipy.interpolate.CubicSpline(known, values[known])(np.clip(np.arange(len(values)), known[0], known[-1]))
    return np.asarray(np.clip(curve, values[known].min(), values[known].max()) - values[known].mean())


def true_runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and the stop of each unbroken run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
