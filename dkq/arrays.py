"""The array type that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def lengths(columns: Array) -> Array:
    """The length of each column of an array (..., d, n)."""
    return np.sqrt(np.einsum("...jn,...jn->...n", columns, columns))
