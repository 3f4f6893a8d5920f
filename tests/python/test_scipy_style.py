import inspect
import unittest

import numpy as np
import scipy.sparse as sp
from scipy.sparse import linalg

import krylite
from systems import assert_solves, convection, load, poisson

A = poisson()
B = load(A)
METHODS = [(getattr(krylite, name), getattr(linalg, name)) for name in ("cg", "bicgstab", "gmres", "minres")]


class SciPyStyle(unittest.TestCase):
    def test_signatures(self):
        def outline(function):
            return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]

        for ours, theirs in METHODS:
            self.assertEqual(outline(ours), outline(theirs))

    def test_solutions_with_each_form_of_m(self):
        inverse = sp.diags(1 / A.diagonal())
        for ours, _ in METHODS:
            for m in (None, inverse, inverse.toarray(), linalg.aslinearoperator(inverse), "jacobi"):
                for a in (A,) if isinstance(m, str) else (A, linalg.aslinearoperator(A)):
                    with self.subTest(method=ours.__name__, a=type(a), m=type(m)):
                        x, info = ours(a, B[:, None], None if isinstance(m, str) else "Mb", rtol=1e-9, M=m)
                        self.assertEqual(info, 0)
                        assert_solves(A, B, x)

    def test_info(self):
        for ours, theirs in METHODS:
            self.assertEqual(ours(A, B, maxiter=1, rtol=1e-12)[1], theirs(A, B, maxiter=1, rtol=1e-12)[1])
            self.assertEqual(ours(A, 0 * B)[1], 0)
        self.assertLess(krylite.cg(np.diag([1.0, -1.0]), [1, 1])[1], 0)

    def test_callbacks_see_the_iterates(self):
        for ours, theirs in (METHODS[0], METHODS[1], METHODS[3]):
            seen, expected = [], []
            ours(A, B, maxiter=5, callback=lambda x, seen=seen: seen.append(B - A @ x + 0 * x.copy()))
            theirs(A, B, maxiter=5, callback=lambda x, seen=expected: seen.append(B - A @ x))
            np.testing.assert_allclose(seen, expected, atol=1e-10)

    def test_gmres_callbacks(self):
        for kind in ("x", "pr_norm", "legacy"):
            seen, expected = [], []
            options = {"restart": 4, "maxiter": 3, "callback_type": kind}
            _, info = krylite.gmres(convection(), B, callback=seen.append, **options)
            linalg.gmres(convection(), B, callback=lambda x, seen=expected: seen.append(np.copy(x)), **options)
            self.assertEqual(info, 3)
            np.testing.assert_allclose([np.asarray(each) for each in seen], expected, atol=1e-10)

    def test_minres_shift(self):
        x, info = krylite.minres(A, B, shift=1.5, rtol=1e-10)
        self.assertEqual(info, 0)
        assert_solves(A - 1.5 * sp.eye(len(B)), B, x)
        with self.assertRaises(NotImplementedError):
            krylite.minres(A, B, show=True)
