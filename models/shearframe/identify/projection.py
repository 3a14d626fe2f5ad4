"""One segment's errors and their slopes, once the best transient has been taken out (variable projection).

A tall frame has hundreds of unknowns, and a long record thousands of bins at each sensor. So the columns of slopes
are made for one band of bins at a time, and only their products with each other are kept.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from shearframe.arguments import Array, ComplexArray, Indices
from shearframe.identify import progress
from shearframe.identify.bins import FftBins
from shearframe.identify.columns import Columns
from shearframe.identify.weights import Weighting

STEP = 1e-6
_CACHED_VALUES = 2**17  # complex ones, which a processor's cache holds
_FEWEST_BINS = 64  # in a band, or numpy spends its time in starting loops


class Slopes(NamedTuple):
    """How a prediction changes with some nudges, as `Columns` has it.

    Attributes:
        shared: Makes these for a band of bins.
        own: For all the bins.
        places: Each nudge's column. Those of ``own`` count back from the end.
    """

    shared: Callable[[slice], ComplexArray]
    own: ComplexArray
    places: Indices


class BinResponse(Protocol):
    """What a model does at the bins of one segment. See `FrequencyResponse`."""

    transfer: ComplexArray
    forced: ComplexArray
    states: int

    def free_vibration(self, band: slice) -> ComplexArray: ...

    def predicted(self, state: Array) -> ComplexArray: ...

    def slopes(self, nudged: Sequence[Any], state: Array, table: ComplexArray) -> Slopes: ...


class Unknowns(Protocol):
    """Values for what a fit looks for."""

    @property
    def vector(self) -> Array: ...

    def moved(self, vector: Array) -> Self: ...

    def response(self, bins: FftBins) -> BinResponse: ...


class Projection:
    """A candidate against one segment.

    The transient is the model's free vibration, and each sensor's two end samples, which a delay moves in or out.

    Attributes:
        bins: The segment's.
        response: The candidate's.
        weights: Likewise.
        predicted: The floors' bins with the best transient, (bins, sensors).
        errors: What that leaves, weighted, (bins, channels).
    """

    def __init__(self, candidate: Unknowns, bins: FftBins, weighting: Weighting) -> None:
        self.bins = bins
        self.response = candidate.response(bins)
        self.weights = weighting(bins, self.response.transfer)
        unexplained = bins.floors - self.response.forced
        none = np.zeros((0, *unexplained.T.shape), dtype=complex)
        alone = Linearised(self, unexplained, Slopes(lambda band: none[:, :, band], none, np.zeros(0, dtype=int)))
        transient = alone.taken_up(alone.whole())[:, 0]
        self._state = transient[: self.response.states]
        first, last = transient[self.response.states :].reshape(2, -1)
        self.predicted = self.response.predicted(self._state) + first + last * bins.back.conj()
        self.errors = self.weights.weigh((bins.floors - self.predicted).T[None].copy(), slice(None))[0].T

    def linearised(self, nudged: Sequence[Unknowns]) -> "Linearised":
        """With Kaufman's slopes, which hold the transient and the true table motion. The gradient is exact."""
        left = self.bins.floors - self.predicted
        return Linearised(self, left, self.response.slopes(nudged, self._state, self.weights.table(left)))


class Linearised:
    """A segment's columns: those of the transient, some errors, and the prediction's slopes."""

    def __init__(self, segment: Projection, errors: ComplexArray, slopes: Slopes) -> None:
        self._segment = segment
        self._errors = errors.T[None]
        self._slopes = slopes
        states = segment.response.states
        sensors = errors.shape[1]
        self._shared = states + 1 + np.count_nonzero(slopes.places >= 0)
        self._transient = np.concatenate([np.arange(states), self._shared + np.arange(2 * sensors)])
        self._rest = np.append(np.where(slopes.places >= 0, states + 1, 0) + slopes.places, states)

    def bands(self, fewest_bins: int = _FEWEST_BINS) -> Iterator[tuple[Columns, slice]]:
        """The columns before they are weighted, for one band of bins after another."""
        segment = self._segment
        bins, sensors = segment.bins.floors.shape
        count = max(bins // max(_CACHED_VALUES // (self._shared * sensors), fewest_bins), 1)
        for number in range(count):
            progress.still_working()
            band = slice(number * bins // count, (number + 1) * bins // count)
            shared = [segment.response.free_vibration(band), self._errors[:, :, band], self._slopes.shared(band)]
            own = [segment.bins.end_samples[:, :, band], self._slopes.own[:, :, band]]
            yield Columns(*(np.ascontiguousarray(np.concatenate(blocks)) for blocks in (shared, own))), band

    def whole(self) -> Array:
        """The products of all the weighted columns."""
        return reduce(np.add, (self._segment.weights.products(*band) for band in self.bands()))

    def taken_up(self, whole: Array) -> Array:
        """The transient that is most like each slope, and last the errors: (transient's unknowns, slopes + 1)."""
        rows = whole[self._transient]
        sizes = np.sqrt(np.diag(whole)[self._transient, None]) + 1e-150
        alike = rows[:, self._transient] / (sizes * sizes.T) + 1e-11 * np.eye(len(sizes))
        return np.asarray(np.linalg.solve(alike, rows[:, self._rest] / sizes) / sizes)

    def projected(self, parts: Array) -> Array:
        """The products of the slopes and the errors, less their transients, from parts that add up to `whole`."""
        combined = np.eye(parts.shape[1])[:, self._rest]
        combined[self._transient] = -self.taken_up(parts.sum(axis=0))
        return np.asarray(combined.T @ parts @ combined)
