"""Times set-up plus solve on the CPU beside Eigen and PETSc, on the same cores.

It needs a Python that has petsc4py (with hypre), from which it also takes mpiexec. A case is one of
krylite_compare's, or a matrix file. A solve counts only if its true residual is within ten times the tolerance.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from compare import UnfitError, compare

# A named method stops by the rule of the peers. With no settings Krylite keeps its stricter one.
JOBS = {
    "Jacobi": ("krylov,solver.stop=plain", ["jacobi"]),
    "ILU(0)": ("krylov,solver.stop=plain,preconditioner.type=ilu0", ["bjacobi"]),
    "no settings": ("auto", ["gamg", "hypre"]),
}
ON_EACH_RANK = {"OMP_NUM_THREADS": "1", "OMPI_MCA_btl": "self,sm"}
CORES = len(os.sched_getaffinity(0))
LOOSEST = 1e-7
SMALL_BYTES = 1e7  # below this, one rank may beat several


def run_petsc(path: str, method: str, *preconditioners: str) -> None:
    """On each rank. It stops on the unpreconditioned residual, and takes the median of short runs, as ours does."""
    petsc = import_module("petsc4py.PETSc")
    viewer = petsc.Viewer().createBinary(path)
    a = petsc.Mat().load(viewer)
    b = a.createVecLeft().load(viewer)
    x, r, clock = b.duplicate(), b.duplicate(), petsc.Vec().createMPI((1, None))

    def milliseconds(preconditioner: str) -> float:
        solver = petsc.KSP().create()
        solver.setOperators(a)
        solver.setType(method)
        solver.getPC().setType(preconditioner)
        solver.setTolerances(rtol=1e-8)
        solver.setNormType(petsc.KSP.NormType.UNPRECONDITIONED)
        start = time.perf_counter()
        solver.solve(b, x)
        clock.set(1e3 * (time.perf_counter() - start))
        a.mult(x, r)
        return float(clock.max()[1]) if (b - r).norm() <= LOOSEST * b.norm() else math.inf

    found = {}
    for preconditioner in preconditioners:
        try:
            times = [milliseconds(preconditioner)]
        except petsc.Error:
            continue
        while len(times) < 5 and sum(times) < 100:
            times.append(milliseconds(preconditioner))
        found[preconditioner] = statistics.median_low(times)
    petsc.Sys.Print(json.dumps(found))


def petsc_times(path: Path, ranks: int, method: str, preconditioners: list[str]) -> dict[str, float]:
    launcher = [str(Path(sys.executable).with_name("mpiexec")), "-n", str(ranks)]
    command = [*launcher, sys.executable, __file__, str(path), method, *preconditioners]
    return dict(json.loads(subprocess.check_output(command, env={**os.environ, **ON_EACH_RANK})))


def race(folder: Path, case: str, saved: Path) -> list[tuple[float, float]]:
    """Our time and the faster peer's, for each job."""
    rows = compare(folder, case, [task for task, _ in JOBS.values()], "--device=cpu", f"--save={saved}", threads=CORES)
    method = "cg" if rows[0].vendor.startswith("cg") else "bcgs"
    usable = [peer for _, peers in JOBS.values() for peer in peers]
    runs = []
    if saved.stat().st_size < SMALL_BYTES:
        runs.append(petsc_times(saved, 1, method, usable))
        usable = list(runs[0])  # an error on only some of the ranks would hang the others
    runs.append(petsc_times(saved, CORES, method, usable))
    theirs = [min(run.get(peer, math.inf) for run in runs for peer in peers) for _, peers in JOBS.values()]
    *_, eigen, error = rows[0].vendor_solve()
    if error <= LOOSEST:
        theirs[0] = min(theirs[0], eigen)
    return [(row.total if row.error <= LOOSEST else math.inf, peer) for row, peer in zip(rows, theirs, strict=True)]


def cell(ours: float, theirs: float) -> str:
    times = " / ".join(f"{ms:.{3 if ms < 999 else 5}g}" if ms < math.inf else "-" for ms in (ours, theirs))
    return f"{times} = {theirs / ours:.1f}" if ours + theirs < math.inf else times


def table(programs: Path, cases: list[str]) -> Iterator[list[str]]:
    """Files that hold no real square matrix are passed over."""
    yield ["case", *JOBS]
    races = []
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            try:
                races.append(race(programs, case, Path(folder, "system.petsc")))
            except UnfitError as error:
                print(error, file=sys.stderr)
                continue
            yield [Path(case).name.split(".")[0], *(cell(*pair) for pair in races[-1])]
    ratios = ([theirs / ours for ours, theirs in job if ours + theirs < math.inf] for job in zip(*races, strict=True))
    yield ["geometric mean", *(f"{statistics.geometric_mean(each):.2f}" for each in ratios)]


if __name__ == "__main__":
    run_petsc(*sys.argv[1:])
