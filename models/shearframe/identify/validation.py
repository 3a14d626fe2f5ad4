"""Cross-validation: how well a fit predicts spans of time that it was not fitted to."""

from collections.abc import Sequence

import numpy as np

from shearframe.arguments import Array
from shearframe.identify.bins import FftBins
from shearframe.identify.candidate import Candidate
from shearframe.identify.solver import Solution

FOLDS = 6


def held_out_cost(solution: Solution[Candidate], parts: Sequence[FftBins]) -> Array:
    """The sum of squared errors in each of six spans of time, when that span is left out of the fit.

    The spans hold equal amounts of motion. Each refit is one Gauss-Newton step from the whole fit.
    """
    # The inverse FFT of a band's bins is the band's complex envelope, with the same sum of squares.
    motion = np.concatenate([np.linalg.norm(np.fft.ifft(bins.floors, axis=0, norm="ortho"), axis=1) for bins in parts])
    folds = np.minimum((np.cumsum(motion) / motion.sum() * FOLDS).astype(int), FOLDS - 1)
    in_time = []
    first = 0
    for errors in solution.errors:
        rows = solution.jacobian[first : first + 2 * errors.size].reshape(*errors.shape, 2, -1)
        first += 2 * errors.size
        columns = np.concatenate([rows[:, :, 0] + 1j * rows[:, :, 1], errors[:, :, None]], axis=2)
        in_time.append(np.fft.ifft(columns, axis=0, norm="ortho"))
    everything = np.concatenate(in_time)
    costs = []
    for fold in range(FOLDS):
        left_out = everything[folds == fold].reshape(-1, everything.shape[2])
        products = (left_out.conj().T @ left_out).real
        step = np.linalg.solve(solution.information - products[:-1, :-1], products[:-1, -1])
        costs.append(np.r_[step, 1] @ products @ np.r_[step, 1])
    return np.array(costs)
