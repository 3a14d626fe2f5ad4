"""Keep the arithmetic of a search from reaching the caller."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from shearframe.arguments import ModelError

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def guarded(analysis: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """A search passes through values that overflow, which is no news. Data that defeats it is refused in words."""

    @wraps(analysis)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        try:
            # On matrices this small, BLAS's threads wait for each other: up to five times the time on a busy computer.
            with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
                return analysis(*args, **kwargs)
        except np.linalg.LinAlgError:
            raise ModelError(
                "These measurements cannot be fitted. Check that each sensor shows the building's motion, in the "
                "right unit."
            ) from None

    return run
