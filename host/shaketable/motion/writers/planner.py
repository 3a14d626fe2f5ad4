"""How long a printer takes over moves of one axis, as Marlin and Klipper both plan them."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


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
        flows = after.wait_s == 0 and before.distance_mm * after.distance_mm > 0
        squares.append(min(before.speed_mm_s, after.speed_mm_s) ** 2 if flows else 0.0)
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
