"""The type of every sampled signal."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
