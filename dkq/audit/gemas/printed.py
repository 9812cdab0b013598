"""The paper's Tables 1 and 2. Arrays are indexed by point, direction and response."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dkq.audit.verdicts import rounds_to

DIRECTIONS = np.array([[0.0, 0.0], [0.4, 0.5], [-0.4, -0.5]])
DIRECTION_NAMES = ("median", "upper", "lower")
MEDIAN, UPPER, LOWER = range(3)


@dataclass(frozen=True)
class Table:
    """A table as printed: its numbers are strings, so that their last digit is known."""

    number: int
    responses: tuple[str, str]
    points: tuple[str, ...]
    value: NDArray[np.str_]
    se: NDArray[np.str_]

    @property
    def at(self) -> NDArray[np.float64]:
        """The first s parts of each point."""
        return np.array([point.split(",") for point in self.points], dtype=float)


def matches(ours: ArrayLike, printed: NDArray[np.str_]) -> NDArray[np.bool_]:
    """Which of our numbers round to the printed ones."""
    return np.vectorize(rounds_to)(ours, printed)


def _cells(text: str) -> NDArray[np.str_]:
    return np.array(text.split()).reshape(-1, 3, 2)


TABLE1 = Table(
    number=1,
    responses=("Zn", "Cu"),
    points=("0.333", "0.464", "0.606"),
    value=_cells("""
        70.671 17.561   95.309 39.717   51.098  2.864
        66.201 15.630   93.514 39.112   45.779  1.250
        55.628 11.815   83.438 34.362   38.312 -0.141
    """),
    se=_cells("""
        0.504 0.188   0.576 0.445   0.512 0.178
        0.538 0.190   0.591 0.423   0.437 0.139
        0.538 0.176   0.795 0.523   0.402 0.115
    """),
)
TABLE2 = Table(
    number=2,
    responses=("pH", "TOC"),
    points=("0.25, 0.74", "0.45, 0.53", "0.68, 0.31", "0.80, 0.12"),
    value=_cells("""
        6.364 1.699   7.111 2.558   5.530 1.003
        5.975 1.886   6.930 3.054   5.155 1.074
        5.699 2.040   6.769 3.460   4.862 1.088
        5.437 1.820   6.539 3.181   4.605 0.939
    """),
    se=_cells("""
        0.076 0.029   0.037 0.061   0.028 0.024
        0.070 0.045   0.051 0.096   0.058 0.038
        0.059 0.062   0.062 0.116   0.052 0.042
        0.060 0.057   0.071 0.094   0.054 0.035
    """),
)
