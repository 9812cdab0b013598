"""Dirichlet-kernel estimation of geometric conditional quantiles."""

from dkq.solver import ConvergenceError, geometric_quantile

__all__ = ["ConvergenceError", "geometric_quantile"]
