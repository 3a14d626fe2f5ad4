"""A known frame with an isolator or a damper, held against the FFT of each segment.

Their dashpots couple the modes, so this works with the complex modes of the state matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.frame import ShearFrame, from_drifts
from shearframe.identify.bins import FftBins
from shearframe.identify.projection import STEP, Slopes
from shearframe.parts import Damper, Isolator


@dataclass(frozen=True, eq=False)
class PartsCandidate:
    """One value for every unknown.

    Attributes:
        described: The frame, with its parts as they are described.
        sensors: The place of each sensor among the frame's levels.
        vector: For each part, ln stiffness and ln damping. Then for each storey, ln of a factor on its
            known stiffness. Then for each sensor ln gain, and last for each its delay in ms.
    """

    described: ShearFrame
    sensors: tuple[int, ...]
    vector: Array

    @cached_property
    def parts(self) -> dict[str, int]:
        """The place among the levels of each part that the frame has."""
        places = {"isolator": 0, "damper": len(self.described.levels) - 1}
        return {name: place for name, place in places.items() if getattr(self.described, name)}

    @cached_property
    def blocks(self) -> list[Array]:
        """The vector's four runs: parts, storeys, gains and delays."""
        sizes = [2 * len(self.parts), self.described.floors, len(self.sensors)]
        return np.split(self.vector, np.cumsum(sizes))

    @property
    def links(self) -> Array:
        """Each part's spring in N/m and dashpot in N s/m, (parts, 2)."""
        return np.exp(self.blocks[0]).reshape(-1, 2)

    @property
    def frame(self) -> ShearFrame:
        """The described frame, with these parts."""
        frame = self.described
        links = dict(zip(self.parts, self.links.tolist(), strict=True))
        isolator = frame.isolator and Isolator(frame.isolator.mass_kg, *links["isolator"])
        damper = frame.damper and Damper(frame.damper.mass_kg, *links["damper"])
        return replace(frame, isolator=isolator, damper=damper)

    def moved(self, vector: Array) -> Self:
        return replace(self, vector=vector)

    def response(self, bins: FftBins) -> "PartsResponse":
        return PartsResponse(self, bins)

    @cached_property
    def state_matrix(self) -> Array:
        """For the levels' displacements, then their velocities."""
        frame = self.described
        levels = len(frame.levels)
        root = np.exp(self.blocks[1] / 2)
        springs = np.zeros((levels, levels))
        springs[frame.floor_slice, frame.floor_slice] = frame.storey_matrix * np.outer(root, root)
        dashpots = np.zeros((levels, levels))  # beyond the described ones
        for (name, place), (stiffness, damping) in zip(self.parts.items(), self.links, strict=True):
            springs[place, place] = stiffness
            dashpots[place, place] = damping - getattr(frame, name).damping_n_s_per_m
        forces = np.hstack([from_drifts(springs), frame.damping_matrix + from_drifts(dashpots)])
        return np.vstack([np.eye(levels, 2 * levels, k=levels), -np.linalg.solve(frame.mass_matrix, forces)])


class PartsResponse:
    """What a candidate does at the bins of one segment, as `FrequencyResponse` has it for a bare frame."""

    def __init__(self, candidate: PartsCandidate, bins: FftBins) -> None:
        frame = candidate.described
        levels = len(frame.levels)
        poles, vectors = np.linalg.eig(candidate.state_matrix)
        _, _, gains, delays_ms = candidate.blocks
        self.states = len(poles)
        self._bins = bins
        self._sensors = np.exp(gains - bins.s * delays_ms / 1000)
        self._to_modes = np.linalg.inv(vectors)
        self._sensed = vectors[list(candidate.sensors)] * poles**2
        self._ringing = 1 / (1 - np.exp(poles * bins.dt_s) * bins.back)
        loads = self._to_modes[:, levels:] @ -np.linalg.solve(frame.mass_matrix, frame.level_mass_kg)
        relative = bins.s**2 * (loads / (bins.s - poles)) @ vectors[list(candidate.sensors)].T
        self.transfer: ComplexArray = self._sensors * (1 + relative)
        self.forced: ComplexArray = self.transfer * bins.table[:, None]

    def free_vibration(self, band: slice) -> ComplexArray:
        """For a unit of each entry of the state, (states, sensors, bins)."""
        modal = self._sensed.T[:, :, None] * self._ringing[band].T[:, None]
        return np.asarray(np.tensordot(self._to_modes.T, modal, 1) * self._sensors[band].T)

    def predicted(self, state: Array) -> ComplexArray:
        """The sensors' bins, with the free vibration from this state."""
        return np.asarray(self.forced + self._sensors * ((self._ringing * (self._to_modes @ state)) @ self._sensed.T))

    def slopes(self, nudged: Sequence[PartsCandidate], state: Array, table: ComplexArray) -> Slopes:
        """The change of `predicted` with each of these nudges, if the table had moved as ``table``."""

        def read(response: PartsResponse) -> ComplexArray:
            return np.asarray(response.predicted(state) + response.transfer * (table - self._bins.table)[:, None]).T

        slopes = np.array([read(trial.response(self._bins)) for trial in nudged], dtype=complex)
        slopes -= read(self)
        slopes /= STEP
        return Slopes(lambda band: slopes[:, :, band], slopes[:0], np.arange(len(slopes)))
