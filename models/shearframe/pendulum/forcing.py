"""The sideways force on the pendulum's mass."""

import cmath
import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from shearframe.arguments import Array, ModelError, number, series

# Each kind, and the fields of Forcing that it reads
KINDS: dict[str, tuple[str, ...]] = {
    "none": (),
    "constant": ("amplitude_n",),
    "polynomial": ("coefficients",),
    "exponential": ("amplitude_n", "rate_per_s"),
    "sine": ("amplitude_n", "frequency_hz"),
    "cosine": ("amplitude_n", "frequency_hz"),
    "square": ("amplitude_n", "frequency_hz"),
    "sawtooth": ("amplitude_n", "frequency_hz"),
    "step": ("amplitude_n", "start_s"),
    "pulse": ("amplitude_n", "start_s", "width_s"),
    "impulse": ("impulse_n_s", "start_s"),
}
_MOST_COEFFICIENTS = 9


@dataclass(frozen=True)
class Piece:
    """From ``start_s`` to the next piece the force is Re[P(τ) exp(λτ)], with τ the time since ``start_s``."""

    start_s: float
    polynomial: tuple[complex, ...] = (0.0,)
    exponent: complex = 0.0
    impulse_n_s: float = 0.0

    def force_n(self, since_s: Array) -> Array:
        return np.asarray(polyval(since_s, self.polynomial) * np.exp(self.exponent * since_s)).real

    def force_at_n(self, since_s: float) -> float:
        """The same for one instant, without numpy's overhead: an integrator calls this at every step."""
        value = sum(coefficient * since_s**power for power, coefficient in enumerate(self.polynomial))
        return (value * cmath.exp(self.exponent * since_s)).real


@dataclass(frozen=True)
class Forcing:
    """The sideways force on the pendulum's mass. Each kind reads only the attributes that it needs.

    Attributes:
        kind: none, constant, polynomial, exponential, sine, cosine, square, sawtooth, step, pulse or
            impulse. A square wave starts at +amplitude, and a sawtooth rises from −amplitude to
            +amplitude in each period.
        amplitude_n: The force's size.
        frequency_hz: Of a periodic force.
        start_s: When a step, pulse or impulse comes.
        width_s: How long a pulse lasts.
        rate_per_s: An exponential is ``amplitude_n · exp(rate_per_s · t)``.
        coefficients: A polynomial's, in N/sⁿ, the constant first.
        impulse_n_s: The size of an impulse.
    """

    kind: str = "none"
    amplitude_n: float = 0.5
    frequency_hz: float = 1.0
    _: KW_ONLY
    start_s: float = 1.0
    width_s: float = 0.5
    rate_per_s: float = -1.0
    coefficients: tuple[float, ...] = (0.0, 0.1)
    impulse_n_s: float = 0.5

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ModelError(f"kind of forcing must be one of {', '.join(KINDS)}, not {self.kind!r}.", "kind")
        for name in ("amplitude_n", "rate_per_s", "impulse_n_s"):
            number(name, getattr(self, name))
        number("frequency_hz", self.frequency_hz, "positive")
        number("width_s", self.width_s, "positive")
        number("start_s", self.start_s, "non-negative")
        coefficients = series("coefficients", self.coefficients, empty=self.kind != "polynomial")
        if coefficients.size > _MOST_COEFFICIENTS:
            raise ModelError(
                f"coefficients holds at most {_MOST_COEFFICIENTS} numbers, not {coefficients.size}.", "coefficients"
            )
        vars(self)["coefficients"] = tuple(coefficients.tolist())

    @property
    def constant_n(self) -> float | None:
        """The force if it never changes, which is when the motion has a phase portrait."""
        if self.kind == "polynomial":
            return None if any(self.coefficients[1:]) else self.coefficients[0]
        if self.kind == "constant" or (self.kind == "exponential" and self.rate_per_s == 0):
            return self.amplitude_n
        return 0.0 if self.kind == "none" else None

    def pieces(self, duration_s: float) -> list[Piece]:
        """The smooth pieces of the force that begin within ``duration_s``, in order."""
        size = self.amplitude_n
        start = self.start_s
        hz = self.frequency_hz
        if self.kind == "square":
            pieces = [Piece(i / (2 * hz), (size * (-1) ** i,)) for i in range(int(2 * hz * duration_s) + 1)]
        elif self.kind == "sawtooth":
            pieces = [Piece(i / hz, (-size, 2 * size * hz)) for i in range(int(hz * duration_s) + 1)]
        else:
            pieces = {
                "none": [Piece(0.0)],
                "constant": [Piece(0.0, (size,))],
                "polynomial": [Piece(0.0, self.coefficients)],
                "exponential": [Piece(0.0, (size,), self.rate_per_s)],
                "sine": [Piece(0.0, (-1j * size,), 2j * math.pi * hz)],
                "cosine": [Piece(0.0, (size,), 2j * math.pi * hz)],
                "step": [Piece(0.0), Piece(start, (size,))],
                "pulse": [Piece(0.0), Piece(start, (size,)), Piece(start + self.width_s)],
                "impulse": [Piece(0.0), Piece(start, impulse_n_s=self.impulse_n_s)],
            }[self.kind]
        return [piece for piece in pieces if piece.start_s <= duration_s]
