import _thread
import gc
import pickle
import subprocess
import sys
import tempfile
import threading
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.io import mmread
from scipy.sparse import linalg

import krylite
from systems import assert_solves, load, poisson

A = poisson()
B = load(A)


class Data(unittest.TestCase):
    def test_fields_reach_the_solver_whose_dump_shows_them(self):
        fields = np.arange(len(B)) % 2
        for given in ({"fields": fields}, {"fields": 1.0 * fields}, {"data": {"fields": list(fields)}}):
            with tempfile.TemporaryDirectory() as folder:
                krylite.solve(A, B, preconditioner="none", max_iterations=1, dump_to=folder, check=False, **given)
                np.testing.assert_array_equal(mmread(Path(folder, "system-1", "fields.mtx")).ravel(), fields)

    def test_fields_need_one_real_number_for_each_row(self):
        self.assertRaisesRegex(ValueError, "sizes differ: fields", krylite.Solver, A, fields=[0, 1])
        self.assertRaisesRegex(TypeError, "real or whole", krylite.Solver, A, fields=1j * B)


class Loading(unittest.TestCase):
    def test_a_solve_loads_neither_libarchive_nor_muparser(self):
        script = "import krylite; krylite.solve([[2.0]], [1.0]); print(open('/proc/self/maps').read())"
        maps = subprocess.run([sys.executable, "-Bc", script], capture_output=True, text=True, check=True).stdout
        self.assertIn("/libkrylite", maps)
        self.assertNotRegex(maps, "/libarchive|/libmuparser")


class Options(unittest.TestCase):
    def test_parts_are_dictionaries_with_whole_numbers_for_fields(self):
        solver = krylite.Solver(A, preconditioner={"type": "jacobi", "fields": {0: {"smoother": {"omega": 1.5}}}})
        self.assertEqual(solver.config["preconditioner.fields.0.smoother.omega"], "1.5")
        self.assertIsInstance(solver.tree, str)

    def test_each_form_and_their_precedence(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "a.yaml")
            path.write_text("problem: {rhs: ones}\nsolver: {method: gmres, restart: 7, rtol: 0.1}\n")
            solver = krylite.Solver(
                A,
                config=path,
                rtol=np.float64(1e-10),
                max_iterations=1e3,
                preconditioner={"type": "ssor", "omega": 1.5},
            )
        config = solver.config
        self.assertEqual((config["solver.method"], config["preconditioner.type"]), ("gmres", "ssor"))
        keys = "solver.restart", "solver.rtol", "solver.max_iterations", "preconditioner.omega"
        self.assertEqual([float(config[key]) for key in keys], [7, 1e-10, 1000, 1.5])
        np.testing.assert_array_equal(krylite.solve(A, B, config=config).x, solver.solve(B).x)

    def test_mistakes_are_named(self):
        for options, text in [
            ({"rtoll": 1}, "solver.rtol"),
            ({"preconditioner": "amgg"}, "amg"),
            ({"rtol": -1}, "solver.rtol"),
            ({"problem": {"mirror": True}}, "problem.mirror"),
            ({"config": "absent.yaml"}, "absent.yaml"),
            ({"preconditioner": "user:absent"}, "registry"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(ValueError, text):
                krylite.solve(A, B, **options)


class Outcomes(unittest.TestCase):
    def test_history_and_spectrum(self):
        solver = krylite.Solver(A, method="cg", preconditioner=None)
        result = solver.solve(B)
        self.assertEqual(result.history.shape, (result.iterations + 1,))
        self.assertAlmostEqual(result.relative_residual, np.linalg.norm(B - A @ result.x) / np.linalg.norm(B), 13)
        np.testing.assert_allclose(solver.spectrum[:2], np.linalg.eigvalsh(A.toarray())[[0, -1]], rtol=1e-2)
        self.assertEqual(krylite.solve(A, B, result.x, stop="plain").iterations, 0)

    def test_failure_raises_unless_asked_not_to(self):
        b = np.column_stack([0 * B, B])
        with self.assertRaisesRegex(krylite.NotConverged, "iteration_limit") as caught:
            krylite.solve(A, b, max_iterations=1, preconditioner=None)
        self.assertEqual([bool(each) for each in pickle.loads(pickle.dumps(caught.exception)).result.columns], [1, 0])
        self.assertFalse(krylite.solve(A, B, max_iterations=1, preconditioner=None, check=False))

    def test_bad_input(self):
        solver = krylite.Solver(A)
        for error, attempt in [
            (ValueError, lambda: solver.solve(B[1:])),
            (ValueError, lambda: solver.solve(B, B[1:])),
            (ValueError, lambda: solver.solve(B * np.nan)),
            (TypeError, lambda: solver.solve(B * 1j)),
            (TypeError, lambda: solver.solve(None)),
            (TypeError, lambda: solver.update_values(A * 1j)),
            (ValueError, lambda: solver.update_values(A.data[1:])),
            (ValueError, lambda: krylite.Solver(A[1:])),
            (ValueError, lambda: krylite.solve(lambda v: v[1:], B)),
            (TypeError, lambda: krylite.Solver(lambda v: v)),
            (TypeError, lambda: krylite.Solver(A, preconditioner=linalg.splu(A.tocsc()))),
        ]:
            with self.assertRaises(error):
                attempt()
        assert_solves(A, B, solver.solve(B).x)

    def test_notes_and_hints(self):
        floating = A - sp.diags(A @ np.ones(len(B)))
        self.assertIn("singular", " ".join(krylite.Solver(floating).notes))
        pairs, nodes = sp.kron(A, np.eye(2)), np.indices((12, 12)).reshape(2, -1).T
        assert_solves(pairs, load(pairs), krylite.solve(pairs, load(pairs), preconditioner="amg", coordinates=nodes).x)
        with self.assertRaisesRegex(ValueError, "not both"):
            krylite.Solver(pairs, coordinates=nodes, near_null_space=np.ones(2 * len(B)))

    def test_an_exact_preconditioner_takes_one_step(self):
        inverse = linalg.LinearOperator(A.shape, linalg.splu(A.tocsc()).solve)
        self.assertEqual(krylite.solve(linalg.aslinearoperator(A), B, preconditioner=inverse).iterations, 1)
        self.assertEqual(krylite.solve(A, B, preconditioner="user:lu", registry={"lu": inverse}).iterations, 1)


class Control(unittest.TestCase):
    def test_a_monitor_cancels_or_raises(self):
        slow = poisson(100)
        result = krylite.solve(slow, load(slow), preconditioner=None, monitor=lambda step, _: step < 3, check=False)
        self.assertEqual(result.status, "cancelled")
        solver = krylite.Solver(A, preconditioner=None)
        with self.assertRaises(ZeroDivisionError):
            solver.solve(B, monitor=lambda *_: 1 / 0)
        with self.assertRaisesRegex(ValueError, "its own monitor"):
            solver.solve(B, monitor=lambda *_: solver.solve(B))
        with self.assertRaises(ZeroDivisionError):
            krylite.solve(A, B, preconditioner=lambda _: 1 / 0)
        assert_solves(A, B, solver.solve(B).x)

    def test_ctrl_c_from_a_thread_that_needs_the_gil(self):
        line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(500_000, 500_000))
        solver = krylite.Solver(line, method="cg", preconditioner=None, max_iterations=10**9)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.1, _thread.interrupt_main).start()
            solver.solve(load(line))
        self.assertTrue(solver.solve(0 * load(line)))

    def test_threads_share_a_solver_or_make_their_own(self):
        shared = krylite.Solver(A, preconditioner=lambda r: r / 4)

        def work(scale):
            shared.update_values(A)
            return shared.solve(scale * B).x if scale % 2 else krylite.solve(A, scale * B).x

        with ThreadPoolExecutor(4) as pool:
            for scale, x in enumerate(pool.map(work, range(1, 17)), 1):
                assert_solves(A, scale * B, x)

    def test_one_solver_preconditions_another(self):
        inner = krylite.Solver(A, rtol=0.1)
        preconditioner = krylite.Operator(lambda r: inner.solve(r).x, varies=True)
        outer = krylite.Solver(A, preconditioner=preconditioner)
        assert_solves(A, B, outer.solve(B).x)
        self.assertEqual(outer.config["solver.method"], "fgmres")

    def test_a_cycle_through_a_callback_is_collected(self):
        class Owner:
            def precondition(self, r):
                return r

        owner = Owner()
        owner.solver = krylite.Solver(A, preconditioner=owner.precondition)
        watched = weakref.ref(owner)
        del owner
        gc.collect()
        krylite.release_memory()
        self.assertIsNone(watched())
