"""The paper's plug-in covariance."""

import numpy as np

from dkq.arrays import Array


def plugin_matrices(Y: Array, w: Array, q: Array, u: Array) -> tuple[Array, Array]:
    """The estimates of D1 and Dx in equation (19), for weights w that sum to 1.

    A row that equals q has U = 0 by equation (4), and adds nothing to D1.
    """
    r = Y - q
    length = np.linalg.norm(r, axis=1)
    inverse = np.divide(1, length, out=np.zeros_like(length), where=length > 0)
    U = r * inverse[:, None]
    D1 = (w @ inverse) * np.eye(len(q)) - (U.T * (w * inverse)) @ U
    return D1, ((U + u).T * w) @ (U + u)
