"""Dirichlet-kernel estimation of geometric conditional quantiles."""
