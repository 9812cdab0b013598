"""The figures of the chapter on GEMAS that show the soils themselves."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dkq.audit.gemas import recipes
from dkq.audit.gemas.curves import surfaces
from dkq.audit.gemas.printed import MEDIAN, TABLE2, UPPER
from dkq.audit.gemas.records import figure
from dkq.kernels import close
from dkq.plotting import ternary_map, ternary_xy

PARTS = ("sand", "silt", "clay")
RESPONSES = ("pH", "TOC (%)")
TOC_CEILING = 8


@figure
def figure3(soils: pd.DataFrame) -> Figure:
    """Figure 3 as Section 5.2.2 describes it: the soils, and two surfaces over the simplex."""
    analysis, _ = surfaces(soils)
    fig, axes = plt.subplots(1, 2, figsize=(6.5, 3.1), subplot_kw={"projection": "3d"})
    styles = {MEDIAN: ("C0", "median"), UPPER: ("C4", "$u_+$")}
    for j, ax in enumerate(axes):
        ax.computed_zorder = False
        shown = analysis.Y[:, j] <= (np.inf, TOC_CEILING)[j]
        ax.scatter(*analysis.X[shown, :2].T, analysis.Y[shown, j], s=2, c="0.25", lw=0)
        for k, (colour, _) in styles.items():
            heights = analysis.value[:, k, j]
            ax.plot_trisurf(
                *analysis.at[:, :2].T, heights, color=colour, alpha=0.5, shade=False, ec="k", lw=0.1
            )
        ticks = [0, 0.5, 1]
        ax.set(xlabel="sand", ylabel="silt", xticks=ticks, yticks=ticks)
        ax.set_title(f"({'ab'[j]}) {RESPONSES[j]}")
        ax.tick_params(pad=0)
        ax.xaxis.labelpad = ax.yaxis.labelpad = -2
        ax.view_init(elev=22, azim=32)
    keys = [Patch(color=colour, alpha=0.5, label=name) for colour, name in styles.values()]
    fig.legend(handles=keys, loc="outside upper center", ncols=2)
    return fig


@figure
def texture_maps(soils: pd.DataFrame) -> Figure:
    """The same surfaces as masked maps, beside the median by the recipe of Table 2."""
    analysis, supported = surfaces(soils)
    recovered = np.full_like(analysis.value, np.nan)
    recovered[supported] = recipes.table2_recovered(
        replace(analysis, at=analysis.at[supported])
    ).value
    described = np.where(supported[:, None, None], analysis.value, np.nan)
    rows = {
        "median, as described": described[:, MEDIAN],
        "$u_+$, as described": described[:, UPPER],
        "median, as recovered": recovered[:, MEDIAN],
    }
    fig, axes = plt.subplots(3, 2, figsize=(6.5, 7.2))
    for row, (title, values) in zip(axes, rows.items(), strict=True):
        for j, ax in enumerate(row):
            ternary_map(analysis.at, values[:, j], PARTS, label=RESPONSES[j], ax=ax)
            ax.scatter(*ternary_xy(analysis.X).T, s=0.8, c="black", alpha=0.4, lw=0)
            ax.plot(*ternary_xy(close(TABLE2.at)).T, "o", mfc="white", mec="black", clip_on=False)
            ax.set_title(title)
    return fig
