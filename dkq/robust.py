"""Regions that allow for bias, and for the noise of correcting it."""

import numpy as np

from dkq.arrays import Array
from dkq.errors import Errors, power
from dkq.inference import Groups
from dkq.local import Neighbourhood
from dkq.sample import Sample

K = dict(eps=1.0, dof=1.0, wide=0, pool=1.0)


def quadratic_weights(around: Neighbourhood) -> tuple[Array, np.ndarray]:
    """The rows' weights (m, rows) in a least-squares quadratic's value at each point."""
    first, second = np.triu_indices(around.offset.shape[1])
    terms = around.z[:, first] * around.z[:, second]
    target = around.offset[:, first] * around.offset[:, second]
    gram = (terms * around.w[:, None]) @ terms.mT
    solution = np.vecdot(power(gram, -1), target[:, None])
    weights = around.w * (solution[:, None] @ terms)[:, 0]
    missed = np.abs(np.vecdot(gram, solution[:, None]) - target).max(axis=1)
    astray = np.abs(weights @ around.X.T - around.at).max(axis=1)
    return weights, (missed < 1e-4 * np.abs(target).max(axis=1)) & (astray < 1e-6)


def robust(
    sample: Sample, at: Array, w: Array, u: Array, b: float, groups: Groups, out: Errors
) -> None:
    around = Neighbourhood(sample, at, w)
    coef, _ = around.planes(u)
    out.value[:] = around.read(coef)
    quadratic, determined = quadratic_weights(around)
    d = u.shape[1]
    near = np.maximum(around.linear, 0)
    near /= near.sum(axis=1, keepdims=True)
    size = 1 / np.vecdot(near, near)
    for k, direction in enumerate(u):
        r = around.Y - coef[:, k] @ around.z
        square = np.einsum("mjn,mjn->mn", r, r)
        free = square > 1e-16
        score = (r / np.sqrt(square + 1e-300)[:, None] + direction[:, None]) * free[:, None]
        v = near * free
        v /= v.sum(axis=1, keepdims=True) + 1e-300
        scale = np.exp(np.vecdot(v, np.log(square + 1e-300)) / 2)
        eps = K["eps"] * scale * size ** (-1 / 2)
        inverse = 1 / np.sqrt(square + eps[:, None] ** 2)
        D1 = (
            np.vecdot(v, inverse)[:, None, None] * np.eye(d)
            - (r * (v * inverse**3)[:, None]) @ r.mT
        )
        Dx = (score * v[:, None]) @ score.mT
        lever = sample.unit * power(D1, -1)
        plane = sample.origin + sample.unit * np.vecdot(coef[:, k], around.offset[:, None])
        out.center[:, k] = plane + np.vecdot(
            lever, np.vecdot(score, (quadratic - around.linear)[:, None])[:, None]
        )
        out.cov[:, k] = lever @ Dx @ lever * np.vecdot(quadratic, quadratic)[:, None, None]
        out.dof[:, k] = size * K["dof"]
    out.why[~determined] = "the rows near the point do not spread around it"
