import unittest

import numpy as np

import campaign
import krylite


class Campaign(unittest.TestCase):
    def test_no_wrong_verdict_in_a_slice(self):
        verdicts = [campaign.judge(seed) for seed in range(250)]
        self.assertEqual([story for verdict, story in verdicts if verdict in ("wrong", "unsolved")], [])
        self.assertGreater(sum(verdict == "right" for verdict, _ in verdicts), 170)

    def test_a_guess_that_is_not_finite_is_refused_where_no_equation_uses_it(self):
        with self.assertRaisesRegex(ValueError, "guess"):
            krylite.solve(np.diag([2.0, 0]), np.array([1.0, 0]), x0=np.array([0, np.nan]))

    def test_scipy_style_functions_give_least_squares(self):
        a = campaign.laplacian(50, np.arange(49), np.arange(1, 50), np.ones(49))
        b = np.arange(50.0)
        for function in (krylite.cg, krylite.minres, krylite.bicgstab):
            x, info = function(a, b, rtol=1e-10)
            self.assertNotEqual(info, 0)
            np.testing.assert_allclose(x, np.linalg.lstsq(a.toarray(), b, rcond=None)[0], atol=1e-4)
