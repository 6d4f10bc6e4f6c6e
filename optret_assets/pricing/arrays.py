"""Names for the kinds of array that the formulas and the simulator pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]
Dates = NDArray[np.datetime64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
