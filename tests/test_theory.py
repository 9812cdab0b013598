"""The asymptotic formulas against exact finite-bandwidth values and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, special, stats

from dkq import designs, kernels, theory
from dkq.designs import NAMED, Design

U = (0.8, -0.4)
LINE = Design((1, 1), lambda X: 3 * X[:, 0])
"""Its median has beta = 3 (1 - 2x) and M = pi / 2."""


@pytest.mark.parametrize(
    ("name", "x"),
    [
        *[(name, 0.3) for name in ("paper", "curved", "skewed", "heavy", "trivariate")],
        *[("paper", x) for x in (0, 1e-5, 1)],
        ("curved", 0),
        *[("triangle", x) for x in ((0.2, 0.3), (0, 0.3), (0.4, 0.6), (1, 0))],
        ("tetrahedron", (0.1, 0.2, 0.3)),
    ],
)
def test_bias_is_the_slope_of_the_smoothed_target(name, x):
    design, b = NAMED[name], 1e-4
    u = np.resize([0.5, -0.3], design.d)
    exact = [design.smoothed(x, u, k * b) - design.quantile(x, u) for k in (1, 2)]
    assert_allclose(theory.bias(design, x, u, b), 2 * exact[0] - exact[1] / 2, rtol=2e-4)


def test_g_and_zeta_in_closed_form():
    design, x = Design((2, 2), LINE.mean), 0.3
    f, slope, peak = 6 * x * (1 - x), 6 - 12 * x, 2 * stats.norm.pdf(0)
    assert theory.g(design, x) == pytest.approx((1 - 2 * x) * slope - 6 * x * (1 - x), abs=1e-7)
    zeta = 3 * peak * ((1 - 2 * x) * f + x * (1 - x) * slope)
    assert_allclose(theory.zeta(design, x, 0), [zeta], rtol=1e-7)


def test_g_near_a_face_where_the_density_is_steep():
    design, x = Design((1.5, 1), LINE.mean), 0.004
    expected = 0.75 * (1 - 2 * x) * x**-0.5 - 0.1875 * (1 - x) * x**-0.5
    assert theory.g(design, x) == pytest.approx(expected, rel=1e-5)


def test_face_factor_is_the_integral_of_a_squared_gamma_density():
    for kappa in (0, 0.5, 3, 20):
        exact = integrate.quad(lambda t, k=kappa: stats.gamma.pdf(t, k + 1) ** 2, 0, 200)[0]
        assert theory.face_factor(kappa) == pytest.approx(exact)
    assert theory.face_factor(1e12) == pytest.approx((4e12 * np.pi) ** -0.5)


@pytest.mark.parametrize(
    ("x", "J"),
    [
        ((0.2, 0.3, 0.5), ()),
        ((0, 0.3, 0.7), (0,)),
        ((0.3, 0.7 - 3e-6, 3e-6), (2,)),
        ((2e-6, 1 - 2e-6, 0), (0, 2)),
    ],
)
def test_variance_in_each_regime_matches_the_exact_sandwich(x, J):
    design, n, b = Design((1, 1, 1), NAMED["triangle"].mean, [[1, 0], [0.5, 2]]), 1e12, 1e-6
    exact = theory.fixed_bandwidth(design, x, U, b)[1] / n
    assert_allclose(theory.variance(design, x, U, n, b, J), exact, rtol=2e-4)
    assert_allclose(theory.variance(design, x, U, n, b), exact, rtol=2e-4)


@pytest.mark.parametrize(("x", "J"), [((0.2, 0.3), ()), ((0.5, 0.5), (2,)), ((0, 0), (0, 1))])
def test_optimal_bandwidth_minimises_the_mse(x, J):
    design = NAMED["triangle"]
    found = optimize.minimize_scalar(
        lambda t: theory.mse(design, x, U, 1e5, np.exp(t), J), (-6, -3)
    )
    assert theory.optimal_bandwidth(design, x, U, 1e5) == pytest.approx(np.exp(found.x), rel=1e-5)


def test_fixed_bandwidth_limits_against_a_large_sample():
    design, x, b = NAMED["tetrahedron"], (0.1, 0.2, 0.3, 0.4), 0.2
    bias, spread = theory.fixed_bandwidth(design, x, U, b)
    X, Y = design.sample(400_000, np.random.default_rng(0))
    w, target = kernels.weights(X, x, b), design.quantile(x, U) + bias
    scores = (Y - target) / np.linalg.norm(Y - target, axis=1, keepdims=True) + U
    influence = np.linalg.solve(design.law(x, b).hessian(target), scores.T) * w
    assert_allclose(len(X) * influence @ influence.T, spread, atol=0.02 * spread.max())


def test_no_bias_leaves_no_finite_optimum():
    assert theory.optimal_bandwidth(Design((1, 1), lambda X: 0 * X), 0.3, U, 100) == np.inf


def test_integrated_bandwidth_in_closed_form():
    trace = np.pi / 2 * np.sqrt(np.pi) / 2
    assert theory.integrated_bandwidth(LINE, 0, 100) == pytest.approx((trace / 1200) ** 0.4)
    uneven = Design((2, 2), LINE.mean)
    weighted = theory.integrated_bandwidth(uneven, 0, 100, weighted=True)
    assert weighted == pytest.approx((trace / (400 * 36 / 5)) ** 0.4)


def folded_mean(mean, sd):
    return mean * special.erf(mean / sd / np.sqrt(2)) + 2 * sd * stats.norm.pdf(mean / sd)


@pytest.mark.parametrize(("a", "weighted"), [(1, False), (2, False), (3, True)])
def test_miae_against_adaptive_quadrature(a, weighted):
    def error(x, n=1000, b=0.02):
        f = stats.beta.pdf(x, a, a)
        sd = np.sqrt(np.pi / 2 / (f * n * np.sqrt(4 * np.pi * b * x * (1 - x))))
        return folded_mean(3 * a * b * (1 - 2 * x), sd) * f**weighted

    found = theory.miae(Design((a, a), LINE.mean), 0, 1000, 0.02, weighted=weighted)
    assert found == pytest.approx(2 * integrate.quad(error, 0, 0.5)[0], rel=2e-3)


def test_mean_length_is_the_mean_of_rices_law():
    assert theory.mean_length([3, 4], 4 * np.eye(2)) == pytest.approx(stats.rice(2.5, 0, 2).mean())


def test_bahadur_split_on_a_sample_with_a_known_answer():
    split = theory.bahadur(Design((1, 1), lambda X: 0 * X), 0.3, (0, 0), 0.1)
    Y, w = split.quantile + np.array([[3, 4], [0, -2], [0, 0]]), np.array([0.5, 0.25, 0.25])
    linear = np.array([0.3, 0.15]) / np.sqrt(np.pi / 8)
    assert_allclose(split.linear(Y, w), linear)
    assert_allclose(split.remainder(np.ones(2), Y, w), 1 - linear)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.V(LINE, 0, 0), r"J must hold \[0\]"),
        (lambda: theory.V(LINE, 0, 0, J=(0, 1)), "not all"),
        (lambda: theory.V(LINE, 0.3, 0, J=(2,)), "distinct parts"),
        (lambda: theory.variance(designs.paper(2, 2), 0, U, 100, 0.1), "A.2"),
        (lambda: theory.integrated_bandwidth(designs.paper(2, 2), U, 100), "weighted=True"),
        (lambda: theory.miae(designs.paper(2, 5), U, 100, 0.1), "infinite"),
    ],
)
def test_what_has_no_answer_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
