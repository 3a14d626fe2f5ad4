"""A linear recurrence, advanced many steps at a time by matrix products instead of a Python loop."""

from collections.abc import Sequence

import numpy as np

from shearframe.arguments import Array

# OpenBLAS starts threads above this many multiply-adds, and for products this small they cost more than they save.
_SERIAL_PRODUCT = 262_144
# Blocks handled in one pass. Bounded passes keep the scratch arrays in cache, so time is linear in the record.
_BLOCKS_PER_PASS = 1024
# Steps a block, with one input. Longer blocks multiply more zeros; shorter ones leave more states to chain.
_BLOCK = 16


class Recurrence:
    """``z ← a z + b w``, with outputs ``y = c z + d w`` for each pair (c, d), all of one size.

    Within a block of steps every output is a fixed linear function of the block's inputs and its first state, so
    only the states at the starts of blocks depend on each other.
    """

    def __init__(self, a: Array, b: Array, outputs: Sequence[tuple[Array, Array]]) -> None:
        states, inputs = b.shape
        self._inputs = inputs
        self._block = block = max(4, _BLOCK // inputs)
        # reach[j] takes the row [inputs of the block, first state] to the state j steps into the block.
        reach = np.zeros((block + 1, block * inputs + states, states))
        reach[0, block * inputs :] = np.eye(states)
        for j in range(block):
            np.matmul(reach[j], a.T, out=reach[j + 1])
            reach[j + 1, j * inputs : (j + 1) * inputs] = b.T
        self._reach = reach
        self._kernels = []
        steps = np.arange(block)
        for c, d in outputs:
            kernel = reach[:block] @ c.T
            kernel[:, : block * inputs].reshape(block, block, inputs, -1)[steps, steps] = d.T
            self._kernels.append(np.ascontiguousarray(kernel.transpose(1, 0, 2)).reshape(reach.shape[1], -1))
        self._leaps = [reach[block, block * inputs :]]

    def run(self, inputs: Array, state: Array) -> tuple[list[Array], Array]:
        """The outputs, each (samples, outputs), for inputs (samples, inputs); and the state after the last."""
        block = self._block
        width = block * self._inputs
        samples = len(inputs)
        # One allocation for all: touching fresh memory costs as much as the arithmetic, but less in large pieces.
        results = list(np.empty((len(self._kernels), samples, self._kernels[0].shape[1] // block)))
        blocks, rest = divmod(samples, block)
        for first in range(0, blocks, _BLOCKS_PER_PASS):
            count = min(_BLOCKS_PER_PASS, blocks - first)
            span = slice(first * block, (first + count) * block)
            rows = np.empty((count, width + state.size))
            rows[:, :width] = inputs[span].reshape(count, width)
            starts = np.empty((count + 1, state.size))
            starts[0] = state
            serial_product(rows[:, :width], self._reach[block, :width], starts[1:])
            self._accumulate(starts, 0)
            rows[:, width:] = starts[:-1]
            state = starts[-1]
            for kernel, result in zip(self._kernels, results, strict=True):
                serial_product(rows, kernel, result[span].reshape(count, -1))
        if rest:
            row = np.concatenate([inputs[-rest:].ravel(), np.zeros(width - rest * self._inputs), state])
            for kernel, result in zip(self._kernels, results, strict=True):
                result[-rest:] = (row @ kernel[:, : rest * result.shape[1]]).reshape(rest, -1)
            state = row @ self._reach[rest]
        return results, state

    def _accumulate(self, rows: Array, depth: int) -> None:
        """Do ``rows[k] += rows[k - 1] @ leap`` for each k in turn, by halving: odd rows first, then even from odd."""
        if len(rows) < 2:
            return
        if depth == len(self._leaps):
            self._leaps.append(self._leaps[-1] @ self._leaps[-1])
        leap = self._leaps[depth]
        odd = rows[1::2]
        even = rows[2::2]
        odd += serial_product(rows[:-1:2], leap, np.empty(odd.shape))
        self._accumulate(odd, depth + 1)
        even += serial_product(rows[1:-1:2], leap, np.empty(even.shape))


def serial_product(left: Array, right: Array, out: Array) -> Array:
    """``left @ right`` into the contiguous ``out``, in slabs too small for BLAS to spread over threads."""
    slab = max(8, _SERIAL_PRODUCT // right.size // 8 * 8)
    done = len(left) // slab * slab
    if done:
        np.matmul(left[:done].reshape(-1, slab, left.shape[1]), right, out=out[:done].reshape(-1, slab, out.shape[1]))
    np.matmul(left[done:], right, out=out[done:])
    return out
