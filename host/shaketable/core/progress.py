"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # the stage in words, and the fraction done
