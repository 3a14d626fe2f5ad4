"""Proves, by a few millimetres of motion, that the table moves as far as it is told and that its sensors are in order.

It owes nothing to the model. It stops a rig only on proof: what it cannot tell is left to the wiring check.
"""

import logging
import math
from collections.abc import Callable

import numpy as np

from shaketable.bench.safety.probing import BurstResponse
from shaketable.core.errors import RigError
from shaketable.core.levels import DAMPER, TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.terms import WIRING_CHECK
from shaketable.device.link.faults import SCALE_CURE
from shaketable.motion.probes import UNPROVEN_SHARE, Burst, reach_of
from shaketable.rig import Rig
from shaketable.rig.sensors import PARTS
from shearframe.measure.gains import SIGMAS

_WORST_RATIO = 16  # a driver at 1/16 that has lost its jumpers
_COARSEST_STEP_MM = 0.2  # a full step of a belt drive
_NUDGE_STEPS = 11  # at 2 Hz, a step at every other tick: at each tick, full steps would jolt a belt drive by 0.8 g
_GROSS_RATIO = 6.0  # no belt or building makes so much of a nudge
_LEAST_RATIO = 0.7
_BELT_ALLOWANCE = 0.12  # this and the sensor's gain error are all that a sound table may be off by
_SCALE_SIGMAS = 2.5  # fewer than usual, since a scale that is missed is worse than a false alarm
_PROOF_SIGMAS = 4.0
_DOUBT = 1.5  # a burst may turn out this many times as large as it was meant to be
_BLIND_ERROR = 0.5  # a gain with this error could be anything
_FINE_ERROR = 0.1  # with this one, a sensor that moved with the table could not be missed
_FOLLOWS = (0.8, 2.0)  # the gain of a level that is carried along, well below the first mode
_MOSTLY = 0.5  # of a motion: what is out of phase or across may be this much, and a reversed sensor feels this much
_BUILD_UP = 1.3  # the most gain that each cycle of a burst adds to a resonance
_QUICK_HZ = 5.0
_SWAY_HZ = 1.25
_SLOW_HZ = 0.6
_TO_STANDSTILL = _SLOW_HZ**2 / (_SWAY_HZ**2 - _SLOW_HZ**2)  # a gain changes with the square of the frequency
_BUMP_S = 0.16
_RESONANT_GAIN = 3.0
_USE_THE_CHECK = Message("Use ", WIRING_CHECK, ", which finds each sensor's place and direction.")

_log = logging.getLogger(__name__)


class Miswired(RigError):
    """The rig is not as its file describes it."""


class FirstTrial:
    """Each motion is sized by what the one before has shown.

    Args:
        rig: The rig as described.
        play: Plays a burst, and gives the response of ``rig.channels``.
    """

    def __init__(self, rig: Rig, play: Callable[[Burst], BurstResponse]) -> None:
        self._table = rig.table
        self._play = play
        self._levels = [Level(channel.level) for channel in rig.channels]
        self._printed = not rig.sensors.traits.wired
        parts = [PARTS["analog" if self._printed else channel.part] for channel in rig.channels]
        self._gain_error = np.array([part.gain_error for part in parts])
        self._most_ratio = 1 + float(self._gain_error[0]) + _BELT_ALLOWANCE
        self._slow_mm = 14.0 if any(own.part == "analog" for own in rig.channels) else 8.0  # a count or two

    def run(self, order_known: bool = False) -> float:
        """Raise Miswired unless the rig passes. Gives `BurstResponse.belt_s2`, or infinity if that is not seen.

        A jumper can fall off at any time, but sensors whose order the wiring check has found stay in that order.
        """
        worst_ratio = max(_WORST_RATIO, _COARSEST_STEP_MM * self._table.steps_per_mm)
        nudge_steps = min(_NUDGE_STEPS, max(2, 0.4 * self._table.travel_steps / worst_ratio))
        nudge = self._respond(Burst(nudge_steps, 1.0, 2, least_speed=0.5))
        ratio = max(self._ratio(nudge), nudge.across[0])  # however the sensor is turned
        if ratio - _PROOF_SIGMAS * nudge.along.error[0] > _GROSS_RATIO:
            raise self._too_far(ratio)
        if self._levels[0] == TABLE and nudge.along.error[0] > _BLIND_ERROR and not nudge.any_way.felt.any():
            # A short stroke or a fine screw hides a slow nudge, but not a quick one.
            quick_steps = self._gentle_steps(self._table.stroke_mm, _QUICK_HZ) / _WORST_RATIO
            nudge = self._respond(Burst(max(1.0, quick_steps), 5 / _QUICK_HZ, 5))
        sway = self._sway(nudge)
        plain = self._is_plain(sway)
        if not plain:
            self._judge_slowly(sway)
        if self._printed:
            return math.inf  # the wiring check cannot mend a sketch's columns, and the comparison warns of them
        if not (plain or order_known):
            self._judge_order(sway)
        bump = self._respond(Burst(2 * self._gentle_steps(0.4, 1 / _BUMP_S), _BUMP_S, 0, rest_s=0.9))
        # Where the first mode is above the sway, it may be too far above to show in it.
        if np.all(sway.along.value.real > _FOLLOWS[0]) and not order_known:
            self._judge_order(bump)
        return bump.belt_s2() if self._levels[0] == TABLE else math.inf

    def _gentle_steps(self, amplitude_mm: float, frequency_hz: float) -> float:
        """That amplitude in steps, or less if it would use much of the table's stroke, speed or acceleration."""
        reach = reach_of(self._table, UNPROVEN_SHARE, most_m=amplitude_mm / 1000)
        return float(reach.sine_m(frequency_hz)) * self._table.steps_per_m

    def _respond(self, burst: Burst) -> BurstResponse:
        response = self._play(burst)
        _log.info("%s: gains %s ± %s", burst, response.along.value.round(2), response.along.error.round(2))
        return response

    def _ratio(self, response: BurstResponse) -> float:
        """How many times as far as it was told the table moved, by the lowest sensor."""
        gain = response.along.value[0]
        if self._printed:
            return float(abs(gain))  # a sketch's delay is not known
        # Only what is in step with the command: a resonance is not, nor is the alias of a coarse motor's buzz.
        return float(abs(gain.real))

    def _safe_steps(self, wanted: float, before: BurstResponse) -> float:
        """As much of ``wanted`` as keeps the true motion within ``_DOUBT`` times that."""
        felt = before.any_way.felt
        bounds = before.any_way.most
        steps = wanted * min(1.0, _DOUBT / float(bounds[0] if felt[0] else bounds.max()))
        if felt.any():
            return steps
        return min(steps, 0.6 * self._table.travel_steps / _WORST_RATIO)  # the sensors may be lying on the desk

    def _sway(self, before: BurstResponse) -> BurstResponse:
        """Two cycles of 4 mm, approached in stages if the bound on the table's scale is still loose."""
        wanted = self._gentle_steps(4.0, _SWAY_HZ)
        steps = self._safe_steps(wanted, before)
        while True:
            response = self._respond(Burst(steps, 2 / _SWAY_HZ, 2))
            larger = self._safe_steps(wanted, response)
            if larger <= _DOUBT * steps:
                return response
            steps = larger

    def _is_plain(self, sway: BurstResponse) -> bool:
        """Whether everything moved with the table, and the table as it was told."""
        if self._printed:
            return bool(self._ratio(sway) + sway.along.error[0] < self._most_ratio)
        gains = sway.along.value
        follows = (gains.real > _FOLLOWS[0]) & (gains.real < _FOLLOWS[1])
        follows &= np.abs(gains.imag) + sway.across < _MOSTLY * gains.real
        return bool(follows.all() and gains[0].real + sway.along.error[0] < self._most_ratio)

    def _judge_slowly(self, sway: BurstResponse) -> None:
        """A soft belt or building can explain an odd sway. But at a standstill all must move just as the motor does."""
        wanted = self._gentle_steps(self._slow_mm, _SLOW_HZ)
        shortfall = self._slow_mm * self._table.steps_per_mm / wanted
        cycles = round(2 * min(4.0, shortfall**2))  # time makes up for a short stroke
        steps = self._safe_steps(wanted, sway)
        for length in (cycles, 4 * cycles):  # what looks too far, but without proof, is watched for longer
            slow = self._respond(Burst(steps, length / _SLOW_HZ, length))
            ratio = self._ratio(slow)
            sway_part = self._sway_part(sway, slow)
            noise = _SCALE_SIGMAS * slow.along.error[0]
            past_any_resonance = ratio - noise > _BUILD_UP * length  # which needs time to build up
            if ratio - sway_part - noise > self._most_ratio or past_any_resonance:
                raise self._too_far(ratio)
            if ratio - sway_part <= self._most_ratio:
                break
        if self._printed:
            return
        self._judge_directions(sway, slow)
        if ratio + sway_part + noise < _LEAST_RATIO and self._levels[0] == TABLE:
            raise Miswired(
                f"In a small trial the table moved only {ratio:.2g} times as far as it was told.", SCALE_CURE
            )

    def _sway_part(self, sway: BurstResponse, slow: BurstResponse) -> float:
        """How much of the lowest sensor's slow gain may be the belt's or the building's, and gone at a standstill."""
        change = abs(sway.along.value[0] - slow.along.value[0])
        if self._printed:
            change = abs(self._ratio(sway) - self._ratio(slow))
        if self._levels[0] != TABLE:
            change *= 2  # a floor has the building's amplification too, and may still ring from the sway
        return float(_TO_STANDSTILL * change)

    def _judge_directions(self, sway: BurstResponse, slow: BurstResponse) -> None:
        gains = slow.along.value
        margin = SIGMAS * slow.along.error
        unfelt = [each.any_way.size < _PROOF_SIGMAS * each.any_way.error for each in (sway, slow)]
        still = np.all(unfelt, axis=0) & (np.minimum(slow.along.error, sway.along.error) < _FINE_ERROR)
        if still.any() and not sway.any_way.felt.any():
            raise Miswired(
                "In a small trial the motor was driven, but no sensor felt it.",
                "Check the motor's power and the belt, and that the sensors are on the table and the building. Then "
                + Message("use ", WIRING_CHECK, "."),
            )
        turned = slow.across - margin > slow.along.most
        # Above its first mode a floor truly moves against the table, but then less and less as the frequency rises.
        against = (slow.along.signs < 0) & (slow.along.least > _MOSTLY) & (sway.any_way.size > _MOSTLY)
        out_of_phase = np.abs(gains.imag) > _MOSTLY * np.abs(gains.real) + margin
        near_the_mode = out_of_phase.any() or slow.any_way.size.max() > _RESONANT_GAIN
        above_the_mode = gains[-1].real < 0 and not against[-1]  # and a lower floor may be near the second
        if near_the_mode or above_the_mode:
            against &= np.array(self._levels) == TABLE
        for wrong, words in (
            (still, "felt nothing"),
            (turned, "felt the motion on another axis than the rig file gives"),
            (against, "felt the motion the wrong way round"),
        ):
            if wrong.any():
                names = ", ".join(self._levels[i].label for i in np.flatnonzero(wrong))
                sensors = "sensors" if wrong.sum() > 1 else "sensor"
                raise Miswired(f"In a small trial the {sensors} on {names} {words}.", _USE_THE_CHECK)

    def _judge_order(self, response: BurstResponse) -> None:
        """In the first mode each level swings further than those below it. A damper has a mode of its own."""
        wiring = response.wiring(self._gain_error[: len(self._levels) - self._levels.count(DAMPER)])
        if wiring is None:
            return
        _log.info("The first mode's shape is %s ± %s", wiring.shape.size.round(2), wiring.shape.error.round(2))
        for lower, upper in wiring.out_of_order:
            raise Miswired(
                f"In a small trial the sensor on {self._levels[lower].label} swayed further than the one on "
                f"{self._levels[upper].label}, so the sensors are not in the order that the rig file gives.",
                _USE_THE_CHECK,
            )

    def _too_far(self, ratio: float) -> Miswired:
        cure = SCALE_CURE + (" Check the unit of the sketch's readings too." if self._printed else "")
        return Miswired(f"In a small trial the table moved about {ratio:.2g} times as far as it was told.", cure)
