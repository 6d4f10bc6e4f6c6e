"""Names for the array types that the simulator passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]
Integers = NDArray[np.int64]
Dates = NDArray[np.datetime64]
Flags = NDArray[np.bool_]
