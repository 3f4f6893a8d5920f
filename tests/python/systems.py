"""Small systems, and their solutions by LAPACK."""

import numpy as np
import scipy.sparse as sp


def poisson(points=12):
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(points, points))
    return sp.csr_matrix(sp.kronsum(line, line))


def convection(points=12):
    return sp.csr_matrix(poisson(points) + 0.4 * sp.eye(points**2, k=1))


def load(a, *columns):
    return np.random.default_rng(1).standard_normal((a.shape[0], *columns))


def assert_solves(a, b, x, tolerance=1e-6):
    exact = np.linalg.solve(a.toarray().astype(complex), np.asarray(b, complex))
    assert x.shape == exact.shape, (x.shape, exact.shape)
    np.testing.assert_allclose(x, exact, rtol=0, atol=tolerance * np.abs(exact).max())
