#!/usr/bin/env python3
"""Times set-up plus solve on the CPU beside PETSc, on the same cores, and prints a Markdown table.

Run it with a Python that has petsc4py (with hypre), from which it also takes mpiexec. Each file is a PETSc binary
matrix followed by its right-hand side.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

JOBS = {
    "Jacobi": ("jacobi", ["jacobi"]),
    "ILU(0)": ("ilu0", ["bjacobi"]),
    "no settings": ("auto", ["gamg", "hypre"]),
}


def run_petsc(path: str, method: str, preconditioner: str) -> None:
    """On each rank. It stops on the unpreconditioned residual, as Krylite does."""
    petsc = import_module("petsc4py.PETSc")
    viewer = petsc.Viewer().createBinary(path)
    a = petsc.Mat().load(viewer)
    b = a.createVecLeft().load(viewer)
    solver = petsc.KSP().create()
    solver.setOperators(a)
    solver.setType(method)
    solver.getPC().setType(preconditioner)
    solver.setTolerances(rtol=1e-8)
    solver.setNormType(petsc.KSP.NormType.UNPRECONDITIONED)
    start = time.perf_counter()
    solver.solve(b, b.duplicate())
    petsc.Sys.Print(time.perf_counter() - start if solver.is_converged else math.inf)


def petsc_seconds(path: Path, cores: int, method: str, preconditioner: str) -> float:
    launcher = [str(Path(sys.executable).with_name("mpiexec")), "-n", str(cores)]
    command = [*launcher, sys.executable, __file__, "--rank", str(path), method, preconditioner]
    return float(subprocess.check_output(command, env={**os.environ, "OMP_NUM_THREADS": "1"}))


def krylite_report(program: Path, path: Path, cores: int, *settings: str) -> tuple[float, str]:
    """The seconds, and the method that was taken."""
    command = [str(program), "solve", str(path), "--json", *(f"--set={each}" for each in ("device=cpu", *settings))]
    report = json.loads(subprocess.check_output(command, env={**os.environ, "OMP_NUM_THREADS": str(cores)}))
    return report["seconds"]["setup"] + report["seconds"]["solve"], report["config"]["solver"]["method"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/bin/krylite"))
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    print("| case |", " | ".join(JOBS), "|\n|" + " --- |" * (len(JOBS) + 1))
    for path in args.files:
        automatic, method = krylite_report(args.program, path, args.cores)
        ours_name, their_name = ("cg", "cg") if method.endswith("cg") else ("bicgstab", "bcgs")
        cells = []
        for kind, peers in JOBS.values():
            named = (f"solver.method={ours_name}", f"preconditioner.type={kind}")
            ours = automatic if kind == "auto" else krylite_report(args.program, path, args.cores, *named)[0]
            theirs = min(petsc_seconds(path, args.cores, their_name, peer) for peer in peers)
            cells.append(f"{ours:.2f} / {theirs:.2f} = {theirs / ours:.1f}x")
        print(f"| {path.stem} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rank"]:
        run_petsc(*sys.argv[2:])
    else:
        main()
