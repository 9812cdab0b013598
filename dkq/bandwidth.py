"""Choosing the bandwidth, by leave-one-out cross-validation of the geometric quantile loss.

Two shortcuts make its cost linear in n. Rows that lie close together, as measured by the kernel,
share one local fit. And a row is left out of that fit by a single Newton step.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from dkq import threads
from dkq.arrays import Array
from dkq.errors import power
from dkq.local import Neighbourhood, chunks
from dkq.progress import Progress
from dkq.sample import Sample, typical
from dkq.solver import geometric_quantile

WIDEST = 8.0
"""The first bandwidth tried. Its weights are nearly equal: the fit is one plane."""
RADIUS = 0.6
"""The length of the directions that are scored beside the median."""
CAUTION = 1.3
"""Each left-out step is this much too long, since plain cross-validation often undersmooths."""
CELLS = 150
CELL = 1.0
STEP = 2.0
TEMPER = 1.0
PATIENCE = 12.0
"""The search ends when the criterion is this many fitted planes' worth above its minimum."""


@dataclass(frozen=True, eq=False)
class Selection:
    """The criterion behind an "auto" bandwidth.

    Attributes:
        bandwidth: The choice: the geometric mean of the candidates, weighted toward low loss.
        candidates: The bandwidths tried, from the widest down.
        loss: The cross-validated loss of each, less the least, in the units of Y.
    """

    bandwidth: float
    candidates: Array
    loss: Array

    def plot(self, ax: Any = None) -> Any:
        """Draw the criterion curve and return the matplotlib axes."""
        from dkq import plotting

        return plotting.criterion(self, ax)


def rate(sample: Sample) -> float:
    """The paper's bandwidth, n^(-2 / (s + 4))."""
    n, parts = sample.X.shape
    return float(n ** (-2 / (parts + 3)))


def select(sample: Sample, degree: int) -> Selection:
    """Try bandwidths from the widest down, until the loss is clearly rising."""
    sample = sample.take(_distinct(sample))
    n, u = len(sample.X), _directions(sample.standard)
    candidates: list[float] = []
    losses, prices = [], []
    noise, origin = 1.0, None
    with Progress(24, "Choosing the bandwidth") as bar:
        for step in range(24):
            b = WIDEST / STEP ** (2 * step if step < 2 else step + 1)
            residuals, moves, leverage = _leave_out(sample, u, b, degree, noise * n**-0.25)
            if candidates and (leverage.sum() > n / 4 or np.isnan(residuals).any()):
                break
            origin = residuals if origin is None else origin
            candidates.append(b)
            losses.append(_rise(origin, residuals + CAUTION * moves, u).mean())
            prices.append(_rise(residuals, residuals + moves, u).mean() / leverage.sum())
            noise = max(typical(np.linalg.norm(residuals[0], axis=0)), 1e-6)
            if losses[-1] - min(losses) > PATIENCE * prices[-1]:
                break
            bar.reach(step + 1)
    loss = np.array(losses) - min(losses)
    support = np.exp(-loss / max(TEMPER * prices[loss.argmin()], 1e-300))
    choice = np.exp(np.average(np.log(candidates), weights=support))
    return Selection(float(choice), np.array(candidates), loss * sample.unit)


def _rise(old: Array, new: Array, u: Array) -> Array:
    """Phi(u, new) - Phi(u, old) for residuals (k, d, n), in a form that outliers cannot swamp."""
    lengths = np.linalg.norm(old, axis=1) + np.linalg.norm(new, axis=1) + 1e-300
    return ((new - old) * ((new + old) / lengths[:, None] + u[..., None])).sum(axis=1)


def _leave_out(
    sample: Sample, u: Array, b: float, degree: int, floor: float
) -> tuple[Array, Array, Array]:
    """Each row's residuals (k, d, n), how leaving it out would move them, and its leverage."""
    n = len(sample.X)
    cell, at = _cells(sample.X, CELL * np.sqrt(b) if degree else 0.01)
    residuals, moves = np.empty((2, *u.shape, n))
    leverage = np.empty(n)
    order = np.argsort(cell, kind="stable")
    first = np.searchsorted(cell[order], np.arange(len(at) + 1))

    def job(part: slice) -> None:
        w = sample.kernel.weights(at[part], b)
        around = Neighbourhood(sample, at[part], w, negligible=1e-3)
        coef, curvature = around.planes(u, floor, degree)
        rows = order[first[part.start] : first[part.stop]]
        own = cell[rows] - part.start
        z = np.vecdot(around.axes[own], sample.X[rows, None]) if degree else np.ones((len(rows), 1))
        r = sample.standard.T[rows, None] - np.vecdot(coef[own], z[:, None, None])
        h = np.minimum(w[own, rows] * np.vecdot(z, z), 0.9)
        score = r / (np.sqrt(np.vecdot(r, r))[..., None] + 1e-300) + u
        move = (
            np.vecdot(power(curvature, -1)[own], score[:, :, None]) * (h / (1 - h))[:, None, None]
        )
        residuals[..., rows], moves[..., rows] = np.moveaxis(r, 0, -1), np.moveaxis(move, 0, -1)
        leverage[rows] = h

    threads.spread(job, chunks(len(at), n), f"Trying the bandwidth {b:.2g}")
    return residuals, moves, leverage


def _cells(X: Array, width: float) -> tuple[np.ndarray, Array]:
    """Group the rows by a lattice on the parts' square roots, where the kernel has one width.

    Returns each row's cell and the cells' means. A zero part has cells of its own.
    """
    roots = np.sqrt(X)
    for widening in itertools.count():
        steps = np.ceil(roots / (width * 1.0123 * 1.25**widening))
        keys = steps @ np.sqrt(np.pi + np.arange(X.shape[1]) ** 2.5)
        _, cell, sizes = np.unique(keys.round(9), return_inverse=True, return_counts=True)
        if len(sizes) <= CELLS or steps.max() == 1:
            break
    return cell, np.column_stack([np.bincount(cell, part) / sizes for part in X.T])


def _directions(Y: Array) -> Array:
    """The median, and both ways along the two main axes of the signs of Y (d, n)."""
    centred = Y - geometric_quantile(Y.T)[:, None]
    signs = centred / (np.linalg.norm(centred, axis=0) + 1e-300)
    axes = np.linalg.eigh(signs @ signs.T)[1].T[::-1][:2]
    return np.concatenate([np.zeros((1, len(Y))), RADIUS * axes, -RADIUS * axes])


def _distinct(sample: Sample) -> np.ndarray:
    """The rows to validate on. A copy of a row would vouch for it, so copies are left out.

    Where X and Y are both so coarse that rows coincide by chance, copies are real data, and only
    a repetition of the whole table is undone.
    """
    x, y = (_codes(values) for values in (sample.X.round(12), sample.Y))
    _, rows, counts = np.unique(x * (y.max() + 1) + y, return_index=True, return_counts=True)
    coarse = y.max() < len(rows) / 2 and (x.max() + 1) * (y.max() + 1) < 20 * len(rows)
    return np.repeat(rows, counts // np.gcd.reduce(counts) if coarse else 1)


def _codes(values: Array) -> np.ndarray:
    """Number the distinct rows from 0."""
    order = np.lexsort(values.T)
    codes = np.empty(len(values), dtype=np.int64)
    codes[order] = np.concatenate([[0], np.diff(values[order], axis=0).any(axis=1).cumsum()])
    return codes
