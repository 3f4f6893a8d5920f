"""The part of the survey that needs the Python package and SciPy, and on a GPU CuPy."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
from compare import DEVICE, Table, ms
from survey import CUBES, run

import krylite

JACOBI: dict[str, Any] = {"solver.method": "cg", "preconditioner.type": "jacobi"}


def poisson(points: int) -> scipy.sparse.csr_array:
    strides = [1, points, points**2]
    beside = [-1.0 * (np.arange(points**3 - stride) // stride % points < points - 1) for stride in strides]
    offsets = [0, *strides, *(-stride for stride in strides)]
    return scipy.sparse.csr_array(scipy.sparse.diags([np.full(points**3, 6.0), *beside, *beside], offsets))


def scaled(a: scipy.sparse.csr_array, factors: np.ndarray) -> scipy.sparse.csr_array:
    """D A D^H, with the mirrored entries equal to the last bit."""
    left, right = np.repeat(factors, np.diff(a.indptr)), factors[a.indices]
    weight = left.real * right.real + left.imag * right.imag
    if np.iscomplexobj(factors):
        weight = weight + 1j * (left.imag * right.real - left.real * right.imag)
    return scipy.sparse.csr_array((a.data * weight, a.indices, a.indptr))


def best_ms(work: Callable[[], object]) -> float:
    """Of up to seven runs, within about two seconds."""
    times: list[float] = []
    while len(times) < 7 and sum(times) < 2000:
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return min(times)


def interfaces(programs: Path) -> Table:
    for points in CUBES:
        output = subprocess.check_output([programs / "krylite_interfaces", DEVICE, str(points)], text=True)
        times = {
            name: float(setup) + float(solve) for name, setup, solve, *_ in map(str.split, output.splitlines()[3:])
        }
        a = poisson(points)
        times["Python"] = best_ms(partial(krylite.solve, a, np.ones(points**3), config=JACOBI, device=DEVICE))
        if points == CUBES[0]:
            yield ["rows", *times]
        yield [f"{points**3:,}", *map(ms, times.values())]


def peer_iteration_ms(a: scipy.sparse.csr_array, b: np.ndarray) -> float:
    """Of CuPy's or SciPy's CG, with no preconditioner."""
    sparse, dense = map(import_module, ("scipy.sparse", "numpy") if DEVICE == "cpu" else ("cupyx.scipy.sparse", "cupy"))
    cg = partial(import_module(f"{sparse.__name__}.linalg").cg, sparse.csr_matrix(a), dense.asarray(b))
    cg(maxiter=1)
    return best_ms(lambda: complex(cg(maxiter=20)[0][0])) / 20


def complex_systems(_programs: Path) -> Table:
    yield ["rows", "values", "an iteration with Jacobi", "the peer's", "no settings", "iterations"]
    for points in CUBES:
        laplacian, (size, angle) = poisson(points), np.random.default_rng(1).random((2, points**3))
        for name, factors in {"real": 1 + size / 10, "complex": (1 + size / 10) * np.exp(0.1j * angle)}.items():
            a = scaled(laplacian, factors)
            b = (np if DEVICE == "cpu" else import_module("cupy")).asarray(factors)
            capped = partial(krylite.Solver(a, config=JACOBI, max_iterations=100, device=DEVICE).solve, b, check=False)
            each = best_ms(capped) / capped().iterations
            free = partial(krylite.solve, a, factors, device=DEVICE)
            steps = free().iterations
            yield [f"{points**3:,}", name, ms(each), ms(peer_iteration_ms(a, factors)), ms(best_ms(free)), str(steps)]


def files(programs: Path) -> Table:
    """Krylite's time is that of a whole `convert`, and includes the .npz on the other side."""
    yield ["rows", "Matrix Market to .npz", "SciPy", ".npz to Matrix Market", "SciPy"]
    with tempfile.TemporaryDirectory() as folder:
        text, arrays = Path(folder, "a.mtx"), Path(folder, "a.npz")
        for points in CUBES:
            a = scaled(poisson(points), 1 + np.random.default_rng(1).random(points**3))
            a.data[1] *= 2  # so that both write the whole matrix
            scipy.sparse.save_npz(arrays, a, compressed=False)
            write = (
                lambda: run(programs, "convert", arrays, text),
                lambda: scipy.io.mmwrite(text, scipy.sparse.load_npz(arrays), symmetry="general"),
            )
            read = (
                lambda: run(programs, "convert", text, arrays),
                lambda: scipy.sparse.save_npz(arrays, scipy.io.mmread(text).tocsr(), compressed=False),
            )
            written = [ms(best_ms(work)) for work in write]
            yield [f"{points**3:,}", *(ms(best_ms(work)) for work in read), *written]
