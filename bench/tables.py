#!/usr/bin/env python3
"""Prints the tables of docs/performance.md and docs/survey.md that this machine can make, or the named ones.

The tables beside PETSc need a Python that has petsc4py, and `small` the folder of public matrices in KRYLITE_DATA.
`interfaces`, `complex_systems` and `files` need the krylite package and SciPy.
"""

import argparse
import importlib.util
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import cpu_peers
import survey
from compare import DEVICE, Row, Table, compare, ms

LARGE = ["poisson7:256", "diffusion7:256", "convection7:256", "diffusion27:128", "tets:128", "elasticity:64"]
MIDDLING = ["poisson7:80", "diffusion7:80", "convection7:80", "diffusion27:48", "tets:64", "elasticity:28"]
MANY = "auto,solver.many_solves=true"
ILU = "krylov,preconditioner.type=ilu0"


def parts(row: Row) -> str:
    return f"{ms(row.setup)} + {ms(row.total - row.setup)} = {ms(row.total)}"


def no_settings(folder: Path) -> Table:
    measures = ["iterations", "`update_values`", "peak memory / CSR"]
    yield ["case", "set-up + solve", *measures, "many solves: set-up", "solve", *measures]
    for case in [*LARGE, "poisson7:64"]:
        many = "auto,coordinates" if case.startswith("elasticity") else MANY
        once, often = compare(folder, case, ["auto,update", f"{many},update"], "--no-vendor")
        first, second = ([str(row.iterations), ms(row.update()), f"{row.peak:.2f}"] for row in (once, often))
        yield [case, parts(once), *first, ms(often.setup), ms(often.total - often.setup), *second]


def iterations(folder: Path) -> Table:
    yield ["case", "no settings", "many solves"]
    smooth = ["poisson7:32", "diffusion7:32", "poisson5:2000", "anisotropic5:2000", "anisotropic7:128"]
    for case in [*smooth, "jumps5:1000", "jumps7:32", "jumps7:200"]:
        rest = ",preconditioner.type=amg" + ("" if case in smooth else ",solver.rtol=1e-5")
        yield [
            case,
            *(str(row.iterations) for row in compare(folder, case, ["auto" + rest, MANY + rest], "--no-vendor")),
        ]


def jacobi(folder: Path) -> Table:
    yield ["case", "an iteration", "vendor", "speed-up", "mixed precision, to solution", "vendor", "speed-up"]
    runs = [(case, ["krylov", "krylov,precision=mixed"]) for case in LARGE]
    runs += [("convection7:256", ["gmres"]), *((f"poisson7:{size}", ["krylov"]) for size in (368, 64, 32))]
    for case, tasks in runs:
        plain, *mixed = compare(folder, case, tasks)
        _, _, each, total, _ = plain.vendor_solve()
        name = f"{case}, GMRES(30)" if tasks == ["gmres"] else case
        rest = [ms(mixed[0].total), ms(total), f"{total / mixed[0].total:.2f}"] if mixed else [""] * 3
        yield [name, ms(plain.each), ms(each), f"{each / plain.each:.2f}", *rest]


def ilu(folder: Path) -> Table:
    yield ["case", "set-up + iterations, each", "vendor", "`update_values`", "`multicolor`, in all", "its speed-up"]
    for case in LARGE[1:]:
        ours, colored = compare(folder, case, [f"{ILU},update", f"{ILU},preconditioner.ordering=multicolor"])
        setup, steps, each, total, _ = ours.vendor_solve()
        times = f"{ms(ours.setup)} + {ours.iterations}, {ms(ours.each)}", f"{ms(setup)} + {steps:.0f}, {ms(each)}"
        yield [case, *times, ms(ours.update()), ms(colored.total), f"{total / colored.total:.1f}"]


def peers(folder: Path) -> Table:
    return cpu_peers.table(folder, MIDDLING)


def small(folder: Path) -> Table:
    return cpu_peers.table(folder, sorted(map(str, Path(os.environ["KRYLITE_DATA"], "matrices").iterdir())))


def threads(folder: Path) -> Table:
    counts = sorted({1, min(4, cpu_peers.CORES), cpu_peers.CORES})
    headings = (" / ".join(map(str, counts)) + " threads, " + job for job in ("Jacobi", "ILU(0)", "no settings"))
    yield ["case", *headings, f"Eigen, {counts[-1]} threads"]
    for case in ["diffusion7:128", "tets:80", "elasticity:40"]:
        runs = []
        for count in counts:
            alone = [] if count == counts[-1] else ["--no-vendor"]
            runs.append(compare(folder, case, ["krylov", ILU, "auto"], "--device=cpu", *alone, threads=count))
        times = (" / ".join(ms(row.total) for row in job) for job in zip(*runs, strict=True))
        yield [case, *times, ms(runs[-1][0].vendor_solve()[3])]


def print_table(rows: Iterable[list[str]]) -> None:
    for number, row in enumerate(rows):
        print("|", " | ".join(row), "|" + ("\n|" + " --- |" * len(row) if number == 0 else ""), flush=True)


def main() -> None:
    possible: list[Callable[[Path], Table]] = [threads, survey.whole_runs]
    possible += [survey.untuned, survey.toolkit, survey.studies]
    if importlib.util.find_spec("krylite") and importlib.util.find_spec("scipy"):
        more = importlib.import_module("survey_with_scipy")
        possible += [more.interfaces, more.complex_systems, more.files]
    if importlib.util.find_spec("petsc4py"):
        possible[:0] = [peers, small] if "KRYLITE_DATA" in os.environ else [peers]
    if DEVICE == "cuda":
        possible[:0] = [no_settings, iterations, jacobi, ilu]
    tables = {table.__name__: table for table in possible}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"here, any of: {' '.join(tables)}")
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[1] / "build/bin")
    args = parser.parse_args()
    if unknown := set(args.tables) - set(tables):
        parser.error(f"cannot make {', '.join(sorted(unknown))} here")
    for name in args.tables or tables:
        print(f"\n{name}\n")
        print_table(tables[name](args.programs))


if __name__ == "__main__":
    main()
