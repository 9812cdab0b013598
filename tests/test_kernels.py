"""The Dirichlet kernel against SciPy, quadrature and 60-digit arithmetic."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from dkq import kernels

POINTS = [(0.2, 0.3, 0.5), (0, 0.4, 0.6), (0.5, 0.5, 0), (0, 0, 1)]


@pytest.mark.parametrize("s", [1, 2, 3, 9])
@pytest.mark.parametrize("b", [5, 0.1, 1e-3])
def test_kernel_is_scipys_dirichlet(s, b):
    rng = np.random.default_rng(s)
    X = rng.dirichlet(np.ones(s + 1), 20)
    at = np.vstack([rng.dirichlet(np.ones(s + 1), 2), np.eye(s + 1)[[0, s]]])
    expected = [stats.dirichlet.logpdf(X.T, x / b + 1) for x in at]
    assert_allclose(kernels.log_kernel(X, at, b), expected, atol=1e-10)
    assert_allclose(kernels.log_kernel(X, at[0], b), expected[0], atol=1e-10)


@pytest.mark.parametrize("x", POINTS)
def test_kernel_integrates_to_one_and_its_square_to_A_b(x):
    nodes, w = np.polynomial.legendre.leggauss(30)
    first, share = (grid.ravel() for grid in np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2))
    area = np.outer(w, w).ravel() * (1 - first) / 4
    K = np.exp(kernels.log_kernel(kernels.close(np.c_[first, (1 - first) * share]), x, 0.1))
    assert_allclose([area @ K, area @ K**2], [1, kernels.A_b(x, 0.1)], rtol=1e-11)


@pytest.mark.parametrize("b", [1, 1e-2, 2e-3, 1e-4, 1e-6, 9e-7, 1e-10, 1e-15])
@pytest.mark.parametrize("x", [(0.25, 0.25, 0.5), (0, 0.25, 0.75), (2.0**-30, 0.5, 0.5 - 2.0**-30)])
def test_tiny_bandwidths_lose_no_digits(x, b):
    def log_constant(powers):
        return mpmath.loggamma(sum(powers) + 3) - sum(mpmath.loggamma(p + 1) for p in powers)

    step = 2.0 ** round(np.log2(np.sqrt(b) / 8))
    row = np.add(x, [0, step, -step])
    with mpmath.workdps(60):
        powers = [mpmath.mpf(part) / b for part in x]
        shape = mpmath.fprod(mpmath.mpf(t) ** p for t, p in zip(row, powers, strict=True))
        density = float(mpmath.exp(log_constant(powers)) * shape)
        A_b = float(mpmath.exp(2 * log_constant(powers) - log_constant([2 * p for p in powers])))
    assert kernels.A_b(x, b) == pytest.approx(A_b, rel=1e-12)
    assert kernels.density([row], x, b) == pytest.approx(density, rel=1e-9)


def test_a_zero_part_in_the_density():
    assert kernels.density([[0, 0.5, 0.5]], [0, 0.5, 0.5], 0.5) == pytest.approx(6)


@pytest.mark.parametrize("b", [1e-4, 1e-12, 1e-300])
def test_weights_survive_when_every_kernel_value_underflows(b):
    X, at = kernels.close([[0.1], [0.2]]), kernels.close(0.5)
    assert kernels.density(X, at, b) == 0
    assert_array_equal(kernels.weights(X, at, b), [0, 1])


@pytest.mark.parametrize("b", [0.1, 1e-9])
def test_a_row_with_a_zero_part_counts_only_on_its_face(b):
    X = [[0, 0.4, 0.6], [0.2, 0.3, 0.5], [0, 0, 1]]
    w = kernels.weights(X, POINTS, b)
    assert_allclose(w.sum(axis=1), 1)
    assert_array_equal(w[[0, 2]], [[0, 1, 0], [0, 1, 0]])
    assert w[1].argmax() == 0 and w[1, 2] == 0 and w[3].argmax() == 2
    with pytest.raises(ValueError, match=r"No row has any weight.*0\.5, 0\.5, 0\.0"):
        kernels.weights(X[::2], POINTS[::-1], b)


def test_the_order_of_the_parts_changes_nothing():
    X, order = np.random.default_rng(0).dirichlet([1, 2, 3], 50), [2, 0, 1]
    at = np.array(POINTS)
    assert_allclose(kernels.weights(X[:, order], at[:, order], 0.05), kernels.weights(X, at, 0.05))


@pytest.mark.parametrize("x", [0, 0.3, 1])
def test_density_estimate_averages_to_the_smoothed_density(x):
    law, kernel = stats.beta(2, 1), stats.beta(x / 0.1 + 1, (1 - x) / 0.1 + 1)
    X = kernels.close(law.ppf((np.arange(100_000) + 0.5) / 100_000)[:, None])
    expected = integrate.quad(lambda t: kernel.pdf(t) * law.pdf(t), 0, 1)[0]
    assert kernels.density(X, kernels.close(x), 0.1) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("x", POINTS)
def test_psi_is_the_limit_of_A_b(x):
    J, b = np.flatnonzero(np.equal(x, 0)), 1e-9
    limit = kernels.A_b(x, b) * b ** ((2 + len(J)) / 2) * 2 ** len(J)
    assert kernels.psi(x, J) == pytest.approx(limit, rel=1e-7)
    assert np.isinf(kernels.psi(x)) == bool(len(J))


def test_close_never_makes_a_negative_part():
    assert kernels.close([0.33, 0.56, 0.11])[-1] == 0
