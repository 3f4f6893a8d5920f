"""The same tests for the arrays of each library. Those that need what the machine lacks are skipped."""

import importlib.util
import unittest

import numpy as np
import scipy.sparse as sp

import krylite
from systems import assert_solves, convection, load, poisson


def needs(library, gpu):
    is_there = importlib.util.find_spec(library) and (not gpu or krylite.gpu_count())
    return unittest.skipUnless(is_there, f"needs {library}" + " and a GPU" * gpu)


class AnyLibrary:
    def check(self, a, b, x, like):
        self.assertIs(type(x), type(like))
        self.assertEqual(str(getattr(x, "device", "")), str(getattr(like, "device", "")))
        assert_solves(a, b, self.host(x))

    def test_formats_and_types(self):
        for dtype in (np.float32, np.float64, np.complex64, np.complex128):
            a = (convection(6) * (1 + 0.5j if np.dtype(dtype).kind == "c" else 1)).astype(dtype)
            b = load(a).astype(dtype)
            for layout in ("csr", "csc", "coo", "dense"):
                with self.subTest(dtype=dtype, layout=layout):
                    matrix = self.array(a.toarray()) if layout == "dense" else self.matrix(a, layout)
                    self.check(a, b, krylite.solve(matrix, self.array(b)).x, self.array(b))

    def test_strided_columns_and_a_guess_that_stays_unchanged(self):
        a = poisson()
        b = load(a, 22)
        given, guess = self.array(b)[:, ::2], self.array(np.ones((len(b), 11)))
        result = krylite.Solver(self.matrix(a)).solve(given, guess)
        self.check(a, b[:, ::2], result.x, given)
        self.assertEqual([bool(column) for column in result.columns], [True] * 11)
        self.check(a, b[:, 2], result.columns[1].x, given)
        np.testing.assert_array_equal(self.host(guess), 1)

    def test_a_conjugated_load_for_a_real_matrix(self):
        a = poisson()
        b = load(a) + 1j
        self.check(a, b.conj(), krylite.solve(self.matrix(a), self.array(b).conj()).x, self.array(b))

    def test_mixed_with_scipy(self):
        a = poisson()
        b = load(a)
        self.check(a, b, krylite.solve(a, self.array(b)).x, self.array(b))
        assert_solves(a, b, krylite.solve(self.matrix(a), b).x)

    def test_new_values(self):
        a = convection()
        b = self.array(load(a))
        solver = krylite.Solver(self.matrix(a))
        solver.update_values(self.array(2 * a.data))
        self.check(2 * a, load(a), solver.solve(b).x, b)
        solver.update_values(self.matrix(3 * a))
        self.check(3 * a, load(a), solver.solve(b).x, b)
        with self.assertRaisesRegex(ValueError, "pattern"):
            solver.update_values(self.matrix(a + sp.eye(a.shape[0], k=5)))

    def test_own_operator_and_preconditioner(self):
        a = poisson()
        matrix, b = self.matrix(a), self.array(load(a))
        result = krylite.solve(lambda v: matrix @ v, b, preconditioner=lambda r: r / 4)
        self.check(a, load(a), result.x, b)
        x, info = krylite.cg(matrix, b, rtol=1e-9, M=self.matrix(sp.eye(len(b), dtype=np.float32) / 4))
        self.assertEqual(info, 0)
        self.check(a, load(a), x, b)

    def test_a_registered_factory_sees_each_matrix(self):
        a, seen = convection(), []
        b = self.array(load(a))

        def make(matrix):
            seen.append(self.host(matrix @ b))
            return lambda r: r / 4

        solver = krylite.Solver(self.matrix(a), preconditioner="user:mine", registry={"mine": make})
        solver.update_values(self.array(2 * a.data))
        self.check(2 * a, load(a), solver.solve(b).x, b)
        np.testing.assert_allclose(seen, [a @ load(a), 2 * a @ load(a)], atol=1e-12)

    def test_a_null_space(self):
        a = poisson()
        signs = sp.diags((-1.0) ** np.arange(a.shape[0]))
        a = signs @ (a - sp.diags(a @ np.ones(a.shape[0]))) @ signs
        null, b = signs.diagonal(), load(a)
        x = krylite.solve(self.matrix(a), self.array(b), null_space=self.array(null), project_rhs=True).x
        np.testing.assert_allclose(a @ self.host(x), b - null * (null @ b) / len(b), atol=1e-6)


class OnGpu(AnyLibrary):
    def test_work_queued_on_another_stream_comes_first(self):
        a = poisson()
        matrix, ready = self.matrix(a), self.array(load(a))
        solver = krylite.Solver(matrix)
        zero, busy = ready * 0, self.array(np.zeros((3000, 3000)))

        def late(vector):
            return vector + (busy @ busy)[0, 0]

        late(zero).sum().item()
        with self.side_stream():
            x = solver.solve(late(ready)).x + zero
            self.check(a, load(a), x, ready)
            x = krylite.solve(lambda v: late(matrix @ v), late(ready)).x
            self.check(a, load(a), x, ready)

    def test_a_cpu_solver_refuses_device_data(self):
        a = poisson()
        with self.assertRaisesRegex(ValueError, "data on cuda"):
            krylite.Solver(self.matrix(a), device="cpu")
        with self.assertRaisesRegex(ValueError, "data on cuda"):
            krylite.Solver(a, device="cpu").solve(self.array(load(a)))


class NumPy(AnyLibrary, unittest.TestCase):
    array = host = staticmethod(np.array)

    def matrix(self, a, layout="csr"):
        return sp.csr_array(a).asformat(layout)

    def test_every_format_and_odd_types(self):
        a, b = poisson(4), np.arange(16)
        for layout in ("bsr", "dia", "dok", "lil", "coo"):
            for family in (sp.csr_array, sp.csr_matrix):
                for dtype in (np.int8, np.int64, np.longdouble):
                    assert_solves(a, b, krylite.solve(family(a).astype(dtype).asformat(layout), b).x)
        for dense in (a.todense(), a.toarray().tolist(), a.toarray().astype(">f8")):
            assert_solves(a, b, krylite.solve(dense, b.tolist()).x)

    def test_repeated_and_unsorted_entries(self):
        a = sp.csr_array(([1.0, 2.0, 2.0, 5.0], np.array([1, 0, 0, 1]), np.array([0, 3, 4])), shape=(2, 2))
        np.testing.assert_allclose(krylite.solve(a, [6, 10]).x, [1, 2])
        self.assertEqual(a.indices.tolist(), [1, 0, 0, 1])

    def test_values_alone_are_refused_for_a_format_that_was_converted(self):
        a = sp.bsr_array(convection(4), blocksize=(2, 2))
        solver, b = krylite.Solver(a), load(a)
        for values in (2 * a.data, 2 * a.data.ravel()):
            with self.assertRaisesRegex(ValueError, "bsr matrix .* another order"):
                solver.update_values(values)
        solver.update_values(2 * a)
        assert_solves(2 * a, b, solver.solve(b).x)

    def test_values_alone_are_refused_once_scipy_has_reordered_them(self):
        order = np.random.default_rng(0).permutation(16)
        for layout in ("csr", "csc", "coo"):
            for is_first in (True, False):
                with self.subTest(layout=layout, is_first=is_first):
                    a = convection(4)[order][:, order]
                    a = a.T if layout == "csc" else a.asformat(layout)
                    solver, b = krylite.Solver(a if is_first else a.copy()), load(a)
                    if not is_first:
                        solver.update_values(a)
                    solver.update_values(2 * a.data)
                    assert_solves(2 * a, b, solver.solve(b).x)
                    a.sum_duplicates()
                    with self.assertRaisesRegex(ValueError, "order of A.data has changed"):
                        solver.update_values(a.data)


@needs("cupy", gpu=True)
class CuPy(OnGpu, unittest.TestCase):
    def setUp(self):
        self.cupy = importlib.import_module("cupy")
        self.sparse = importlib.import_module("cupyx.scipy.sparse")
        self.array, self.host = self.cupy.array, self.cupy.asnumpy

    def matrix(self, a, layout="csr"):
        return getattr(self.sparse, f"{layout}_matrix")(sp.csr_matrix(a).asformat(layout))

    def side_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def test_a_linear_operator(self):
        a = poisson()
        b = self.array(load(a))
        operator = importlib.import_module("cupyx.scipy.sparse.linalg").aslinearoperator(self.matrix(a))
        self.check(a, load(a), krylite.solve(operator, b).x, b)


@needs("torch", gpu=False)
class TorchOnCpu(AnyLibrary, unittest.TestCase):
    device = "cpu"

    def setUp(self):
        self.torch = importlib.import_module("torch")

    def array(self, values):
        return self.torch.tensor(values, device=self.device)

    def host(self, tensor):
        return tensor.cpu().numpy()

    def matrix(self, a, layout="csr"):
        a = sp.csr_matrix(a).asformat(layout)
        if layout == "coo":
            return self.torch.sparse_coo_tensor(self.array(np.array([a.row, a.col])), self.array(a.data), a.shape)
        make = getattr(self.torch, f"sparse_{layout}_tensor")
        return make(self.array(a.indptr), self.array(a.indices), self.array(a.data), a.shape)


@needs("torch", gpu=True)
class TorchOnGpu(OnGpu, TorchOnCpu):
    device = "cuda"

    def side_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())
