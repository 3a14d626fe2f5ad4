"""Cross-validation: how well a fit predicts spans of time that it was not fitted to."""

import numpy as np

from shearframe.arguments import Array
from shearframe.identify.candidate import Candidate
from shearframe.identify.columns import products
from shearframe.identify.solver import Solution, nudges

FOLDS = 6
_FEWEST_BINS = 400  # in a band, and so the moments that it tells apart


def held_out_cost(solution: Solution[Candidate]) -> Array:
    """The sum of squared errors in each of six spans of time, when that span is left out of the fit.

    The spans hold equal amounts of motion. Each refit is one Gauss-Newton step from the whole fit.
    """
    # The inverse FFT of a band's bins is the band's complex envelope, with the same sum of squares.
    motions = [
        np.linalg.norm(np.fft.ifft(each.bins.floors, axis=0, norm="ortho"), axis=1) for each in solution.segments
    ]
    so_far = np.cumsum(np.concatenate(motions))
    folds = np.minimum((so_far / so_far[-1] * FOLDS).astype(int), FOLDS - 1)
    nudged = nudges(solution.candidate, solution.free)
    left_out = np.zeros((FOLDS, len(nudged) + 1, len(nudged) + 1))
    ends = np.cumsum([len(motion) for motion in motions])
    for segment, own in zip(solution.segments, np.split(folds, ends[:-1]), strict=True):
        linearised = segment.linearised(nudged)
        spans = np.zeros(1)
        for columns, band in linearised.bands(_FEWEST_BINS):
            weighted = segment.weights.weigh(columns.in_full(), band)
            in_time = np.fft.ifft(weighted, norm="ortho", out=weighted)
            moments = in_time.shape[2]
            fold_of = own[np.arange(moments) * len(own) // moments]
            spans = spans + np.array([products(in_time.compress(fold_of == fold, axis=2)) for fold in range(FOLDS)])
        left_out += linearised.projected(spans)
    costs = []
    for span in left_out:
        step = np.linalg.solve(solution.information - span[:-1, :-1], span[:-1, -1])
        costs.append(np.r_[step, 1] @ span @ np.r_[step, 1])
    return np.array(costs)
