#!/usr/bin/env python3
"""Times CG from Python against SciPy's or CuPy's on the 3D Poisson matrix, and Python's overhead over C++."""

import argparse
import inspect
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import krylite

RTOL = 1e-8
PLAIN_CG: dict[str, Any] = {"solver.method": "cg", "preconditioner.type": "none", "solver.rtol": RTOL}


class Bench:
    def __init__(self, device: str, points: int) -> None:
        line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(points, points))
        self.on_host = scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr")
        self.on_host.eliminate_zeros()
        self.device = device
        self.a, self.b = self.on_host, np.ones(points**3)
        self.peer, self.peer_cg = "SciPy", scipy.sparse.linalg.cg
        self.wait: Callable[[], object] = lambda: None
        if device == "cuda":
            import cupy
            import cupyx.scipy.sparse.linalg

            self.a, self.b = cupyx.scipy.sparse.csr_matrix(self.a), cupy.asarray(self.b)
            self.peer, self.peer_cg = "CuPy", cupyx.scipy.sparse.linalg.cg
            self.wait = cupy.cuda.Device().synchronize

    def seconds(self, work: Callable[[], object], repeats: int) -> float:
        """The median, after one run to warm up."""
        times = []
        for _ in range(repeats + 1):
            start = time.perf_counter()
            work()
            self.wait()
            times.append(time.perf_counter() - start)
        return statistics.median(times[1:])

    def compare_with_peer(self, repeats: int) -> None:
        tolerance = "rtol" if "rtol" in inspect.signature(self.peer_cg).parameters else "tol"
        contenders: dict[str, Callable[[], Any]] = {
            f"{self.peer} cg": lambda: self.peer_cg(self.a, self.b, **{tolerance: RTOL})[0],
            "krylite.cg": lambda: krylite.cg(self.a, self.b, rtol=RTOL)[0],
            "krylite.solve": lambda: krylite.solve(self.a, self.b, rtol=RTOL).x,
        }
        times = []
        for name, work in contenders.items():
            residual = float(((self.b - self.a @ work()) ** 2).mean() ** 0.5)
            times.append(self.seconds(work, repeats))
            print(f"{name:14} {times[-1] * 1e3:9.1f} ms {times[0] / times[-1]:6.2f}x   residual {residual:.1e}")

    def compare_with_cpp(self, program: Path, repeats: int) -> None:
        solver = krylite.Solver(self.a, config=PLAIN_CG, device=self.device)
        python = self.seconds(partial(solver.solve, self.b), repeats)
        with tempfile.TemporaryDirectory() as folder:
            matrix = Path(folder, "a.npz")
            scipy.sparse.save_npz(matrix, self.on_host, compressed=False)
            settings = [f"--set={key}={value}" for key, value in (PLAIN_CG | {"device": self.device}).items()]
            command = [str(program), "solve", str(matrix), "--json", f"--repeat={repeats}", *settings]
            cpp = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["seconds"]["solve"]
        print(
            f"{len(self.b)} rows, solve alone: C++ {cpp * 1e6:.1f} us, Python {python * 1e6:.1f} us, "
            f"{(python - cpp) * 1e6:+.1f} us, {python / cpp - 1:+.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda" if krylite.gpu_count() else "cpu")
    parser.add_argument("--points", type=int, help="along each side; by default 80 on the CPU and 128 on a GPU")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--program", type=Path, default=Path("build/bin/krylite"), help="gives the C++ times")
    arguments = parser.parse_args()
    if arguments.device == "cpu" and krylite.gpu_count():
        parser.error("krylite.cg would take the GPU; hide it with CUDA_VISIBLE_DEVICES=")
    large = Bench(arguments.device, arguments.points or (128 if arguments.device == "cuda" else 80))
    large.compare_with_peer(arguments.repeats)
    large.compare_with_cpp(arguments.program, arguments.repeats)
    Bench(arguments.device, 4).compare_with_cpp(arguments.program, 1000)


if __name__ == "__main__":
    main()
