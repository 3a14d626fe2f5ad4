"""How long a printer takes over moves of one axis, as Marlin and Klipper both plan them, and how to keep time."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

_MOST_HASTE = 3.0


class Move(NamedTuple):
    """A straight move at no more than a speed, after a wait."""

    wait_s: float
    distance_mm: float
    speed_mm_s: float


def printing_time_s(moves: Sequence[Move], accel_mm_s2: float) -> float:
    """The time for these moves, with a trapezoid of speed for each.

    A planner never passes a move's speed, so it loses time at each change of speed and never makes it up.
    """
    # The square of the speed at each junction: nothing at a wait or a reversal, else that of the slower move.
    squares = [0.0]
    for before, after in pairwise(moves):
        squares.append(min(before.speed_mm_s, after.speed_mm_s) ** 2 if _flows(before, after) else 0.0)
    squares.append(0.0)
    reaches = [2 * accel_mm_s2 * abs(move.distance_mm) for move in moves]  # the most that a move can change that square
    for i, reach in enumerate(reaches):
        squares[i + 1] = min(squares[i + 1], squares[i] + reach)
    for i in reversed(range(len(moves))):
        squares[i] = min(squares[i], squares[i + 1] + reaches[i])

    total_s = 0.0
    for move, reach, start, end in zip(moves, reaches, squares, squares[1:], strict=False):
        total_s += move.wait_s
        if move.distance_mm:
            top = min(move.speed_mm_s, math.sqrt((start + end + reach) / 2))
            lost_s = ((top - math.sqrt(start)) ** 2 + (top - math.sqrt(end)) ** 2) / (2 * accel_mm_s2 * top)
            total_s += abs(move.distance_mm) / top + lost_s
    return total_s


def on_time(moves: Sequence[Move], accel_mm_s2: float, fastest_mm_s: float) -> list[Move]:
    """The moves, hurried so that each stroke ends when it would with instant changes of speed.

    What one stroke cannot make up is owed by the next, so a sine keeps its frequency.
    """
    from scipy.optimize import brentq

    def hurried(stroke: list[Move], haste: float) -> list[Move]:
        return [move._replace(speed_mm_s=min(haste * move.speed_mm_s, fastest_mm_s)) for move in stroke]

    def late_s(haste: float, stroke: list[Move], allowed_s: float) -> float:
        return printing_time_s(hurried(stroke, haste), accel_mm_s2) - allowed_s

    timed = []
    owed_s = 0.0
    for stroke in _strokes(moves):
        allowed_s = sum(move.wait_s + abs(move.distance_mm) / (move.speed_mm_s or 1) for move in stroke) - owed_s
        if late_s(1.0, stroke, allowed_s) <= 0:
            haste = 1.0
        elif late_s(_MOST_HASTE, stroke, allowed_s) >= 0:
            haste = _MOST_HASTE
        else:
            haste = brentq(late_s, 1.0, _MOST_HASTE, args=(stroke, allowed_s), xtol=1e-6)
        owed_s = late_s(haste, stroke, allowed_s)
        timed += hurried(stroke, haste)
    return timed


def _strokes(moves: Sequence[Move]) -> Iterator[list[Move]]:
    """The moves from each standstill to the next."""
    stroke = list(moves[:1])
    for before, after in pairwise(moves):
        if not _flows(before, after):
            yield stroke
            stroke = []
        stroke.append(after)
    yield stroke


def _flows(before: Move, after: Move) -> bool:
    return after.wait_s == 0 and before.distance_mm * after.distance_mm > 0
