"""Every call on a model, at two sizes; and the default analysis of GEMAS."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import dkq
from benchmarks.solves import direction, sample
from benchmarks.timing import readable, seconds, table
from dkq import datasets
from dkq.plotting import simplex_grid

SIZES = (200, 2000, 20_000)


def public_calls(n: int, rng: np.random.Generator) -> dict[str, Callable[[], object]]:
    """The calls to time, for three parts and two responses."""
    (X, Y), u, at = sample(n, 2, rng), direction(2), rng.dirichlet([2, 2, 2], 100)
    model, paper = dkq.fit(X, Y), dkq.fit(X, Y, degree=0, bandwidth="rate")
    estimate = partial(model.estimate, at, u)
    return {
        "`fit`": partial(dkq.fit, X, Y),
        "`fit`, bandwidth given": partial(dkq.fit, X, Y, bandwidth=0.1),
        "`weights`, 100 points": partial(model.weights, at),
        "`predict`, 100 points": partial(model.predict, at, u),
        "`predict`, 100 points, degree 0": partial(paper.predict, at, u),
        "`contour`, 3 radii by 64 angles": partial(model.contour, at[0], [0.3, 0.6, 0.9]),
        "`estimate`, 1 point": partial(model.estimate, at[0], u),
        "`estimate`, 100 points": estimate,
        "the same, simultaneous": partial(estimate, simultaneous=True),
        "the same, 30 clusters": partial(estimate, clusters=np.arange(n) % 30),
        "the same, plug-in, degree 0": partial(paper.estimate, at, u, method="plugin"),
        "bootstrap, 1 point": partial(model.estimate, at[0], u, method="bootstrap"),
        "the same, degree 0": partial(paper.estimate, at[0], u, method="bootstrap"),
        "`contrast`, 100 points": partial(model.contrast, at, u, minus_at=at[0]),
        "`to_frame`, 100 points": estimate().to_frame,
    }


def calls(rng: np.random.Generator) -> None:
    """Each public call, with three parts and two responses."""
    sized = [public_calls(n, rng) for n in SIZES]
    rows = ([name, *(readable(seconds(each[name])) for each in sized)] for name in sized[0])
    table(["Call", *(f"n = {n:,}" for n in SIZES)], rows)


def gemas(_: np.random.Generator) -> None:
    """pH and organic carbon against the three parts of texture."""
    from statsmodels.nonparametric.kernel_regression import KernelReg

    parts, responses = ["sand_norm", "silt_norm", "clay_norm"], ["pH_CaCl2", "TOC"]
    try:
        soils = datasets.load_gemas().dropna(subset=parts + responses)
    except datasets.GemasUnavailable as reason:
        print(f"Not run. {reason}\n")
        return
    fit, grid = partial(dkq.fit, parts, responses, data=soils), 100 * simplex_grid(62)
    start = time.perf_counter()
    KernelReg(soils[responses[0]], soils[parts[:2]] / 100, "cc", rng=0)
    peer, ours = time.perf_counter() - start, seconds(fit)
    times = {
        "statsmodels' `KernelReg`, cross-validating pH alone": readable(peer),
        "`fit`": f"{readable(ours)} (**{peer / ours:.0f}x**)",
        f"`fit`, and {len(grid):,} regions": readable(seconds(lambda: fit().estimate(grid))),
    }
    table(["Work", "Time"], times.items())
