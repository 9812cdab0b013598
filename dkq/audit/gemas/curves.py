"""The experiments behind Figure 3, and the curves that Section 6 describes but does not show."""

import numpy as np
import pandas as pd

from dkq.arrays import Array
from dkq.audit.gemas import recipes
from dkq.audit.gemas.bootstrap import resample, summaries, summary
from dkq.audit.gemas.records import Results, recorded

LEVELS = np.linspace(0.05, 0.95, 7)
"""A curve is evaluated at these quantiles of its covariate."""


def bend(q: Array, x: Array) -> Array:
    """How far the middle estimate lies above the chord between the first and the last."""
    middle = len(x) // 2
    share = (x[middle] - x[0]) / (x[-1] - x[0])
    return q[..., middle, :, :] - (1 - share) * q[..., 0, :, :] - share * q[..., -1, :, :]


def _curve(soils: pd.DataFrame, part: str) -> Results:
    at = soils[part].quantile(LEVELS).to_numpy()[:, None] / 100
    analysis = recipes.described(soils, [part], recipes.METALS, at)
    fits = analysis.value, *(resample(part, analysis, by) for by in ("rows", "countries"))
    # Against the kernel's mean covariate, smoothing alone does not bend a straight line.
    centres = analysis.weights @ analysis.X[:, 0]
    found = summaries(*fits)
    return {name: found[name] for name in ("estimate", "change", "widening")} | {
        "percent": 100 * at[:, 0],
        "bend": summary(*(bend(q, centres) for q in fits)),
    }


@recorded
def metal_curves(soils: pd.DataFrame) -> Results:
    """Zinc and copper against sand, and against silt."""
    return {
        "sand": _curve(soils, "sand_norm"),
        "silt": _curve(soils, "silt_norm"),
        "correlation": soils["sand_norm"].corr(soils["silt_norm"]),
    }
